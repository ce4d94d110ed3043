//! Text to tokens.

use caseless::default_case_fold_str;

use super::{Input, Node, Syntax};
use crate::error::SyntaxError;
use crate::number::Number;
use crate::source::Position;

pub(crate) const CHARACTER_NAMES: [(&str, char); 11] = [
    ("alarm", '\x07'),
    ("backspace", '\x08'),
    ("delete", '\x7f'),
    ("escape", '\x1b'),
    ("newline", '\n'),
    ("null", '\0'),
    ("return", '\r'),
    ("space", ' '),
    ("tab", '\t'),
    ("nul", '\0'),
    ("linefeed", '\n'),
];

/// The letters that may follow a backslash, and what each stands for.
pub(crate) const ESCAPES: [(char, char); 5] =
    [('a', '\x07'), ('b', '\x08'), ('t', '\t'), ('n', '\n'), ('r', '\r')];

pub(super) enum Token {
    Atom(Node),
    Open(Bracket),
    Close,
    Dot,
    /// An abbreviation, such as `'` for `quote`.
    Prefix(&'static str),
    DatumComment,
    Label(u64),
    Reference(u64),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Bracket {
    List,
    Vector,
    Bytes,
}

pub(super) struct Lexer<'a, I> {
    pub(super) input: &'a mut I,
    pub(super) folds_case: bool,
    /// Where the next character is.
    pub(super) next: Position,
    /// Where the latest token began.
    pub(super) start: Position,
    pub(super) word: String,
}

fn is_space(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}

fn is_delimiter(c: char) -> bool {
    matches!(c, '(' | ')' | '[' | ']' | '"' | ';' | '|') || is_space(c)
}

/// Whether `text` needs no bars to be read as a symbol, here or in another Scheme.
pub(crate) fn reads_as_symbol(text: &str) -> bool {
    let is_special = |c: char| is_delimiter(c) || c.is_control() || "'`,\\".contains(c);
    let unsigned = text.trim_prefix(['+', '-']);
    let starts = |prefix| unsigned.get(..5).is_some_and(|start| start.eq_ignore_ascii_case(prefix));
    let is_numeric = unsigned.trim_prefix('.').starts_with(|c: char| c.is_ascii_digit())
        || unsigned.len() < text.len()
            && (starts("inf.0") || starts("nan.0") || unsigned.eq_ignore_ascii_case("i"));
    !(matches!(text, "" | ".") || text.starts_with('#') || text.contains(is_special) || is_numeric)
}

impl<I: Input> Lexer<'_, I> {
    fn take_if(&mut self, wanted: impl Fn(char) -> bool) -> Option<char> {
        let (c, len) = self.input.peek().filter(|&(c, _)| wanted(c))?;
        self.input.skip(len);
        self.next = self.next.after(len);
        Some(c)
    }

    fn take(&mut self) -> Option<char> {
        self.take_if(|_| true)
    }

    fn accept(&mut self, wanted: char) -> bool {
        self.take_if(|c| c == wanted).is_some()
    }

    fn skip_while(&mut self, wanted: impl Fn(char) -> bool) {
        while self.take_if(&wanted).is_some() {}
    }

    fn fail<T>(&self, message: impl Into<String>) -> Result<T, SyntaxError> {
        SyntaxError::at(self.start, message)
    }

    /// Reads up to the next delimiter into `word`, after `first`.
    fn read_word(&mut self, first: char) {
        self.word.clear();
        self.word.push(first);
        while let Some(c) = self.take_if(|c| !is_delimiter(c)) {
            self.word.push(c);
        }
    }

    pub(super) fn token(&mut self, syntax: &mut Syntax) -> Result<Option<Token>, SyntaxError> {
        loop {
            self.skip_while(is_space);
            self.start = self.next;
            let Some(first) = self.take() else { return Ok(None) };
            return Ok(Some(match first {
                ';' => {
                    self.skip_while(|c| c != '\n' && c != '\r');
                    continue;
                }
                '(' | '[' => Token::Open(Bracket::List),
                ')' | ']' => Token::Close,
                '\'' => Token::Prefix("quote"),
                '`' => Token::Prefix("quasiquote"),
                ',' => Token::Prefix(if self.accept('@') { "unquote-splicing" } else { "unquote" }),
                '"' => Token::Atom(Node::String(self.quoted('"')?.into())),
                '|' => Token::Atom(Node::Symbol(syntax.intern(&self.quoted('|')?))),
                '#' => match self.after_hash()? {
                    Some(token) => token,
                    None => continue,
                },
                _ => self.symbol_or_number(first, syntax)?,
            }));
        }
    }

    fn symbol_or_number(&mut self, first: char, syntax: &mut Syntax) -> Result<Token, SyntaxError> {
        self.read_word(first);
        if self.word == "." {
            return Ok(Token::Dot);
        }
        if matches!(first, '0'..='9' | '+' | '-' | '.')
            && let Some(number) = self.number()?
        {
            return Ok(number);
        }
        if self.folds_case {
            self.word = default_case_fold_str(&self.word);
        }
        Ok(Token::Atom(Node::Symbol(syntax.intern(&self.word))))
    }

    fn number(&self) -> Result<Option<Token>, SyntaxError> {
        match Number::parse(&self.word, 10) {
            None if Number::is_complex(&self.word) => {
                self.fail(format!("complex numbers are not supported: {}", self.word))
            }
            number => Ok(number.map(|number| Token::Atom(Node::Number(number.into())))),
        }
    }

    /// Gives `None` after a comment or a directive.
    fn after_hash(&mut self) -> Result<Option<Token>, SyntaxError> {
        let token = match self.take_if(|c| c.is_ascii_digit() || "(;|\\".contains(c)) {
            Some('(') => Token::Open(Bracket::Vector),
            Some(';') => Token::DatumComment,
            Some('|') => return self.block_comment().map(|()| None),
            Some('\\') => Token::Atom(Node::Char(self.character()?)),
            Some(digit) => self.label(digit)?,
            None => return self.hash_word(),
        };
        Ok(Some(token))
    }

    fn hash_word(&mut self) -> Result<Option<Token>, SyntaxError> {
        self.read_word('#');
        match self.word.to_ascii_lowercase().as_str() {
            "#t" | "#true" => return Ok(Some(Token::Atom(Node::Boolean(true)))),
            "#f" | "#false" => return Ok(Some(Token::Atom(Node::Boolean(false)))),
            "#u8" if self.accept('(') => return Ok(Some(Token::Open(Bracket::Bytes))),
            "#!fold-case" => self.folds_case = true,
            "#!no-fold-case" => self.folds_case = false,
            script if script == "#!" || script.starts_with("#!/") => self.skip_while(|c| c != '\n'),
            _ => match self.number()? {
                None => return self.fail(format!("cannot read {}", self.word)),
                number => return Ok(number),
            },
        }
        Ok(None)
    }

    fn block_comment(&mut self) -> Result<(), SyntaxError> {
        let mut depth = 1usize;
        while depth > 0 {
            match self.take() {
                Some('|') if self.accept('#') => depth -= 1,
                Some('#') if self.accept('|') => depth += 1,
                Some(_) => {}
                None => return self.fail("this #| comment is never closed"),
            }
        }
        Ok(())
    }

    fn label(&mut self, first: char) -> Result<Token, SyntaxError> {
        let mut digits = String::from(first);
        digits.extend(std::iter::from_fn(|| self.take_if(|c| c.is_ascii_digit())));
        match (digits.parse(), self.take()) {
            (Ok(number), Some('=')) => Ok(Token::Label(number)),
            (Ok(number), Some('#')) => Ok(Token::Reference(number)),
            _ => self.fail("a datum label is written like #1= or #1#"),
        }
    }

    fn character(&mut self) -> Result<char, SyntaxError> {
        let Some(first) = self.take() else { return self.fail("a character must follow #\\") };
        if !first.is_alphanumeric() {
            return Ok(first);
        }
        self.read_word(first);
        if self.word.len() == first.len_utf8() {
            return Ok(first);
        }
        let named = CHARACTER_NAMES.iter().find(|(name, _)| name.eq_ignore_ascii_case(&self.word));
        let found =
            named.map(|&(_, c)| c).or_else(|| from_hex(self.word.strip_prefix(['x', 'X'])?));
        found.map_or_else(|| self.fail(format!("there is no character #\\{}", self.word)), Ok)
    }

    /// The rest of a string, or of a symbol between bars.
    fn quoted(&mut self, end: char) -> Result<String, SyntaxError> {
        let mut text = String::new();
        loop {
            let at = self.next;
            match self.take() {
                None => return self.fail(format!("this {end} is never closed")),
                Some(c) if c == end => return Ok(text),
                Some('\\') => text.extend(self.escape(at)?),
                Some('\r') => {
                    self.accept('\n');
                    text.push('\n');
                }
                Some(c) => text.push(c),
            }
        }
    }

    /// What follows a backslash. An escaped line break stands for nothing.
    fn escape(&mut self, at: Position) -> Result<Option<char>, SyntaxError> {
        let is_blank = |c| c == ' ' || c == '\t';
        match self.take_if(|c| !c.is_whitespace()) {
            Some(c @ ('"' | '\\' | '|')) => Ok(Some(c)),
            Some('x' | 'X') => {
                let digits: String =
                    std::iter::from_fn(|| self.take_if(|c| c.is_ascii_hexdigit())).collect();
                match from_hex(&digits) {
                    Some(c) if self.accept(';') => Ok(Some(c)),
                    _ => SyntaxError::at(at, "a character's code is written like \\x3bb;"),
                }
            }
            Some(letter) => match ESCAPES.iter().find(|(known, _)| *known == letter) {
                Some(&(_, c)) => Ok(Some(c)),
                None => SyntaxError::at(at, format!("there is no escape \\{letter}")),
            },
            None => {
                self.skip_while(is_blank);
                if !(self.accept('\r') | self.accept('\n')) {
                    return SyntaxError::at(
                        at,
                        "a backslash must escape a character or a line break",
                    );
                }
                self.skip_while(is_blank);
                Ok(None)
            }
        }
    }
}

fn from_hex(digits: &str) -> Option<char> {
    char::from_u32(u32::from_str_radix(digits, 16).ok()?)
}
