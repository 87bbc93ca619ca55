//! Styled text, and how it is cut into messages. A style that crosses a cut goes on in the next
//! message, so a code block is closed and opened again.

use std::ops::Range;
use std::time::Duration;

use unicode_segmentation::UnicodeSegmentation;

/// What differs between the services' messages.
pub(super) struct Dialect {
    /// Of one message, in the units of `weight` and `markup`.
    pub limit: usize,
    pub weight: fn(char) -> usize,
    pub markup: fn(&Style) -> usize,
    /// Otherwise a link's address is written after its label.
    pub has_links: bool,
    /// How often a growing reply is edited. `None` sends it when it is whole.
    pub edits_every: Option<Duration>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Style {
    pub bold: bool,
    pub italic: bool,
    pub struck: bool,
    pub code: bool,
    pub link: Option<String>,
    /// A code block, with its language. No other style holds a line break.
    pub block: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Page {
    pub text: String,
    /// In order, and covering all of the text.
    spans: Vec<(Range<usize>, Style)>,
}

impl Page {
    pub fn plain(text: &str) -> Self {
        Self::default().with(text, &Style::default())
    }

    pub fn with(mut self, text: &str, style: &Style) -> Self {
        self.push(text, style);
        self
    }

    pub fn push(&mut self, text: &str, style: &Style) {
        let start = self.text.len();
        self.text.push_str(text);
        match self.spans.last_mut() {
            _ if text.is_empty() => {}
            Some((range, last)) if last == style => range.end = self.text.len(),
            _ => self.spans.push((start..self.text.len(), style.clone())),
        }
    }

    pub fn runs(&self) -> impl Iterator<Item = (&str, &Style)> {
        self.spans.iter().map(|(range, style)| (&self.text[range.clone()], style))
    }

    fn spans_from(&self, start: usize) -> &[(Range<usize>, Style)] {
        &self.spans[self.spans.partition_point(|(range, _)| range.end <= start)..]
    }

    /// Without the blank lines around it.
    fn part(&self, range: Range<usize>) -> Self {
        let end = range.start + self.text[range.clone()].trim_end().len();
        let start = end - self.text[range.start..end].trim_start_matches('\n').len();
        let spans = self.spans_from(start).iter().take_while(|(span, _)| span.start < end);
        spans.fold(Self::default(), |part, (span, style)| {
            part.with(&self.text[span.start.max(start)..span.end.min(end)], style)
        })
    }

    /// After a line, else after a word, else between two characters as people see them.
    fn end_of_part(&self, start: usize, dialect: &Dialect) -> usize {
        let in_reach = &self.text[start..self.text.floor_char_boundary(start + 4 * dialect.limit)];
        let mut spans = self.spans_from(start).iter().peekable();
        let (mut weight, mut line, mut word) = (0, None, None);
        for (offset, grapheme) in in_reach.grapheme_indices(true) {
            let end = start + offset + grapheme.len();
            while let Some((_, style)) = spans.next_if(|(range, _)| range.start < end) {
                weight += (dialect.markup)(style);
            }
            weight += grapheme.chars().map(dialect.weight).sum::<usize>();
            if weight > dialect.limit {
                // One grapheme may be a whole message of combining marks.
                let cut = if offset > 0 { offset } else { in_reach.floor_char_boundary(dialect.limit / 2) };
                return line.or(word).unwrap_or(start + cut);
            }
            match grapheme {
                _ if weight < dialect.limit / 2 => {}
                "\n" | "\r\n" => line = Some(end),
                " " => word = Some(end),
                _ => {}
            }
        }
        start + in_reach.len()
    }

    pub fn split<'a>(&'a self, dialect: &'a Dialect) -> impl Iterator<Item = Self> + 'a {
        let mut start = 0;
        let parts = std::iter::from_fn(move || {
            let end = (start < self.text.len()).then(|| self.end_of_part(start, dialect))?;
            Some(self.part(std::mem::replace(&mut start, end)..end))
        });
        parts.filter(|part| !part.text.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::{Dialect, Page};

    const TINY: Dialect =
        Dialect { limit: 20, weight: char::len_utf16, markup: |_| 0, has_links: false, edits_every: None };

    fn parts(text: &str) -> Vec<String> {
        Page::plain(text).split(&TINY).map(|part| part.text).collect()
    }

    #[test]
    fn a_cut_prefers_a_line_then_a_word() {
        assert_eq!(
            parts("one two three\nfour five six seven eight"),
            ["one two three", "four five six seven", "eight"]
        );
        assert_eq!(parts(&"x".repeat(20)).len(), 1);
        assert!(parts(" \n\n").is_empty());
    }

    #[test]
    fn no_character_is_cut_or_lost() {
        let family = "👩‍👩‍👧";
        assert_eq!(parts(&family.repeat(5)), [family.repeat(2), family.repeat(2), family.to_owned()]);
        for text in ["顧".repeat(500), format!("e{}", "\u{301}".repeat(500))] {
            assert_eq!(parts(&text).concat(), text);
            assert!(parts(&text).iter().all(|part| part.encode_utf16().count() <= 20));
        }
    }
}
