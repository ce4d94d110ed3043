//! `Text` against `str`.

use gclab::{Bytes, Map, Text};

use crate::support::*;

fn random_string(random: &mut fastrand::Rng) -> String {
    let most = random.choice([4, 12, 200]).unwrap();
    let len = random.usize(..most);
    (0..len).map(|_| random.choice(['a', 'a', 'a', 'b', '\0', 'é', '€', '🦀']).unwrap()).collect()
}

#[test]
fn it_agrees_with_str() {
    each_stressed_mutator(200, |m| {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..1500 {
            let (a, b) = (random_string(&mut random), random_string(&mut random));
            let first = Text::new(m, &a).unwrap().root();
            let s = m.scope().unwrap();
            let (first, second) = (first.get(s), Text::new_in(s, &b).unwrap());
            assert_eq!((first.len(), first.is_empty()), (a.len(), a.is_empty()));
            assert!(first.bytes().eq(a.bytes()) && first.chars().eq(a.chars()));
            assert!((0..a.len()).all(|index| first.byte(index) == a.as_bytes()[index]));
            assert_eq!(first.compare(second), a.cmp(&b), "{a:?} and {b:?}");
            assert_eq!((first.equals(second), first == b.as_str()), (a == b, a == b));

            let (joined, both) = (first.concat(s, second).unwrap(), a + &b);
            let mut ends = [(); 2].map(|()| both.floor_char_boundary(random.usize(..=both.len())));
            ends.sort_unstable();
            let part = joined.slice(s, ends[0]..ends[1]).unwrap();
            for (text, string) in [(joined, &both[..]), (part, &both[ends[0]..ends[1]])] {
                let copy = Text::new_in(s, string).unwrap();
                assert_eq!(text.to_string(), string);
                assert!(text == string && text.equals(copy) && text != copy);
                let map = Map::<Text, bool>::new_in(s).unwrap();
                map.insert(s, text, true).unwrap();
                assert_eq!((map.get(string), map.get(copy)), (Some(true), Some(true)));
            }
        }
    });
}

#[test]
fn a_large_text_is_filled_whole() {
    each_mutator(|m| {
        let string: String = (0..50_001).map(|number| number.to_string()).collect();
        let text = Text::new(m, &string).unwrap().root();
        m.collect();
        assert!(text.get(m) == string.as_str());
    });
}

#[test]
fn it_is_a_type_of_its_own_and_checks_its_indices() {
    each_mutator(|m| {
        let s = m.scope().unwrap();
        let text = Text::new_in(s, "né").unwrap();
        assert_eq!(
            (text.as_value().type_name(), text.as_value().cast::<Bytes>()),
            (Some("Text"), None)
        );
        assert_eq!(format!("[{text:>4}]"), "[  né]");
        assert_eq!(text.slice(s, ..=0).unwrap(), "n");
        assert_contains(&panic_message(|| text.byte(3)), "index 3 is out of bounds");
        assert_contains(&panic_message(|| text.slice(s, 1..4)), "1..4 is out of bounds");
        assert_contains(&panic_message(|| text.slice(s, ..2)), "inside a character");
    });
}
