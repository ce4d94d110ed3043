//! Where the reader and the input ports get their bytes.

/// Bytes that can be looked at before they are taken.
pub(crate) trait Input {
    /// The byte that is `ahead` bytes after the next one.
    fn byte(&mut self, ahead: usize) -> Option<u8>;

    /// Takes bytes that have been looked at.
    fn skip(&mut self, bytes: usize);

    /// The next character and its length. A byte that is not UTF-8 is a replacement character.
    #[inline]
    fn peek(&mut self) -> Option<(char, usize)> {
        let first = self.byte(0)?;
        if first.is_ascii() {
            return Some((first.into(), 1));
        }
        let len = (first.leading_ones() as usize).min(4);
        let bytes: [u8; 4] =
            std::array::from_fn(|at| if at < len { self.byte(at).unwrap_or(0) } else { 0 });
        let decoded = str::from_utf8(&bytes[..len]).ok().and_then(|text| text.chars().next());
        Some(decoded.map_or((char::REPLACEMENT_CHARACTER, 1), |c| (c, len)))
    }

    #[inline]
    fn take(&mut self) -> Option<char> {
        let (c, len) = self.peek()?;
        self.skip(len);
        Some(c)
    }
}

pub(crate) struct TextInput<'a>(pub(crate) &'a [u8]);

impl Input for TextInput<'_> {
    fn byte(&mut self, ahead: usize) -> Option<u8> {
        self.0.get(ahead).copied()
    }

    fn skip(&mut self, bytes: usize) {
        self.0 = &self.0[bytes..];
    }
}
