//! Reading, writing and running scripts.

use gclab::{ByteSize, Heap, collectors};
use gclab_check::script::{Interpreter, Script, Settings, Step};
use gclab_check::{FaultKind, Kit};

const EVERY_COMMAND: &str = "\
heap 1536K
workers 3
stress 5
verify off
new a
new b record a -7
new c array 4
new d array 2 true
new e bytes 3
new f numbers 0
new g weak a
new h ephemeron a b
link a.right c
link c[3] false
push nil
link stack[0] d
share e
drop c
root c
pop
garbage 2M
collect young
collect
";

fn parse(text: &str) -> Script {
    text.parse().unwrap()
}

#[test]
fn a_script_is_written_as_it_is_read_and_runs() {
    let script = parse(EVERY_COMMAND);
    assert_eq!(script.to_string(), EVERY_COMMAND);
    let heap = ByteSize::kib(1536);
    assert_eq!(script.settings(), Settings { heap, workers: 3, stress: Some(5), verify: false });
    assert_eq!(Kit::new(collectors::DEFAULT).replay(&script), Ok(()));
}

#[test]
fn a_byte_order_mark_carriage_returns_tabs_and_comments_change_nothing() {
    let saved =
        format!("\u{feff}{}", EVERY_COMMAND.replace(' ', "\t ").replace('\n', " # why\r\n"));
    assert_eq!(parse(&saved), parse(EVERY_COMMAND));
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (text, message) in [
        ("\n\nlnik a.left b", "line 3: 'lnik' is not a command; they are new, link, drop"),
        ("new a\nlink a.left", "line 2: 'link' is written: link PLACE VALUE"),
        ("new a array", "line 1: 'new' is written: new NAME [record"),
        ("new a\nnew a", "line 2: there is already an object called 'a'"),
        ("new nil", "line 1: 'nil' is a reserved word"),
        ("new <b>", "line 1: '<b>' is not a name"),
        (&format!("new {}", "é".repeat(41)), &format!("line 1: '{}...' is too", "é".repeat(40))),
        ("new a record a nil", "line 1: no `new` has made 'a'"),
        ("new a\ndrop a\npush a", "line 3: 'a' is garbage by now"),
        ("new a\nnew w weak a\ndrop a\nroot a", "line 4: 'a' is garbage by now"),
        ("new a\npush a\ndrop a a", "line 3: 'a' has no root to drop"),
        ("new a\nlink a.next a", "line 2: 'a.next' is not a place"),
        ("new a\nlink a[0] a", "line 2: there is no a[0]: 'a' was made as 'record'"),
        ("new a array 2\nlink a[2] a", "line 2: there is no a[2]: 'a' was made as 'array 2'"),
        ("link stack[0] 1", "line 1: there is no stack[0]"),
        ("pop", "line 1: the stack is empty"),
        ("push 1073741824", "line 1: '1073741824' is not an integer from -1073741824 to"),
        ("new a bytes 99999999999", "line 1: '99999999999' is not a length from 0 to 16777216"),
        ("heap 1K", "line 1: '1K' is not a size from 1 MiB to 4 GiB"),
        ("collect\nworkers 2", "line 2: 'workers' must come before the first step"),
        (&"collect\n".repeat(20_000), "line 10001: a script has at most 10000 steps"),
    ] {
        let error = text.parse::<Script>().unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn an_object_without_a_root_is_found_through_others_and_followed_when_it_moves() {
    let script = parse("new a\nnew b\nnew c\nlink a.left b\ndrop b\nlink b.right c\ndrop c");
    let heap = Heap::builder().collector(collectors::SEMISPACE);
    let mut interpreter = Interpreter::new(heap, script.settings()).unwrap();
    script.steps().iter().for_each(|step| interpreter.step(step).unwrap());
    let before = interpreter.reachable().unwrap()[2].1;
    interpreter.step(&Step::Collect).unwrap();
    let (name, after) = interpreter.reachable().unwrap()[2];
    assert!(name == "c" && after != before);
    assert_eq!(interpreter.moves(), 3);
    assert_eq!(interpreter.step(&Step::Pop).unwrap_err().kind, FaultKind::Impossible);
}

#[test]
fn an_object_is_usable_exactly_while_some_path_leads_to_it() {
    for (steps, is_reachable) in [
        ("link a.left x \n drop x", true),
        ("link a.left x \n drop x \n link a.left nil", false),
        ("link a.left x \n link b.left x \n drop x \n link b.left nil", true),
        ("link a.left x \n link b.left x \n drop x b", true),
        ("link b.left x \n link x.left b \n drop x b", false),
        ("link a.left b \n link b.left x \n link x.left b \n drop x b", true),
        ("push x \n drop x", true),
        ("push x \n drop x \n pop \n push a", false),
        ("new empty array 0 x \n drop x", false),
        ("new pair array 2 x \n drop x \n link pair[0] nil", true),
        ("new entry ephemeron a x \n drop x", true),
        ("new entry ephemeron a x \n drop x a", false),
    ] {
        let text = format!("new a \n new b \n new x \n {steps} \n link x.right 7 \n collect");
        match text.parse() {
            Ok(script) if is_reachable => Kit::new(collectors::SEMISPACE).replay(&script).unwrap(),
            Err(error) if !is_reachable => assert!(error.problem.contains("'x' is garbage")),
            other => panic!("{steps}: {other:?}"),
        }
    }
}

#[test]
fn a_script_that_outgrows_its_heap_is_not_blamed_on_the_collector() {
    let fault = Kit::new(collectors::DEFAULT).replay(&parse("\nnew a bytes 2000000")).unwrap_err();
    assert_eq!((fault.kind, fault.line), (FaultKind::Impossible, Some(2)));
}
