//! What counts as a word, and as a match. The index and the excerpts both go by this.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, TagEnd};
use serde::Serialize;
use specta::Type;
use unicode_normalization::char::{decompose_compatible, is_combining_mark};

use crate::{Result, text};

const BYTES_BEFORE: usize = 50;
const EXCERPT_BYTES: usize = 220;

struct Word {
    folded: String,
    bytes: Range<usize>,
    /// One character of a script that is written without spaces.
    is_unspaced: bool,
}

fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{0e00}'..='\u{0eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}')
        || matches!(c, '\u{3005}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{20000}'..='\u{3ffff}')
}

/// Letters whose stroke or ligature Unicode does not take apart.
fn plain(c: char) -> Option<&'static str> {
    const PLAIN: [(char, &str); 8] =
        [('ß', "ss"), ('æ', "ae"), ('œ', "oe"), ('ø', "o"), ('ł', "l"), ('đ', "d"), ('ı', "i"), ('ς', "σ")];
    PLAIN.iter().find(|(letter, _)| *letter == c).map(|(_, plain)| *plain)
}

fn words(text: &str) -> Vec<Word> {
    let (mut words, mut is_open) = (Vec::<Word>::new(), false);
    for (start, written) in text.char_indices() {
        let end = start + written.len_utf8();
        decompose_compatible(written, |c| {
            let is_mark = !c.is_ascii() && is_combining_mark(c);
            if !(c.is_alphanumeric() || (is_mark && is_open)) {
                is_open = false;
                return;
            }
            let stands_alone =
                !is_mark && (is_unspaced(c) || words.last().is_some_and(|word| word.is_unspaced));
            if !std::mem::replace(&mut is_open, true) || stands_alone {
                words.push(Word { folded: String::new(), bytes: start..end, is_unspaced: is_unspaced(c) });
            }
            let word = words.last_mut().expect("one is open");
            word.bytes.end = end;
            for lower in c.to_lowercase().filter(|c| !matches!(c, '\u{0300}'..='\u{036f}')) {
                word.folded.push_str(plain(lower).unwrap_or(lower.encode_utf8(&mut [0; 4])));
            }
        });
    }
    words
}

/// The text as the index takes it: folded words between spaces.
pub fn indexed(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    let mut add = |word: &str| folded.extend([if folded.is_empty() { "" } else { " " }, word]);
    for run in text.split(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric()) {
        // Most words need no folding but that of case, which is done at the end.
        match run {
            "" => {}
            _ if run.is_ascii() => add(run),
            _ => words(run).iter().for_each(|word| add(&word.folded)),
        }
    }
    folded.make_ascii_lowercase();
    folded
}

/// Every part must be found. What was typed between spaces is a run of words, and its last may go on.
pub struct Query(Vec<Vec<Word>>);

/// A stretch of an excerpt.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct Span {
    pub text: String,
    pub is_match: bool,
}

impl Query {
    pub fn parse(typed: &str) -> Result<Self> {
        let typed = text::line("query", "The search", typed)?;
        Ok(Self(typed.split_whitespace().map(words).filter(|run| !run.is_empty()).collect()))
    }

    /// For FTS5. Folded words hold no quote, so nothing that was typed can be an operator.
    pub fn expression(&self) -> Option<String> {
        let phrase = |run: &Vec<Word>| {
            let words: Vec<_> = run.iter().map(|word| word.folded.as_str()).collect();
            format!(
                "\"{}\"{}",
                words.join(" "),
                if run.last().is_some_and(|word| word.is_unspaced) { "" } else { "*" }
            )
        };
        (!self.0.is_empty()).then(|| self.0.iter().map(phrase).collect::<Vec<_>>().join(" "))
    }

    fn matches_in(&self, text: &str) -> Vec<Range<usize>> {
        let (words, mut found) = (words(text), Vec::new());
        for run in &self.0 {
            let is_run = |window: &&[Word]| {
                let mut pairs = window.iter().zip(run).rev();
                pairs.next().is_some_and(|(word, last)| word.folded.starts_with(&last.folded))
                    && pairs.all(|(word, wanted)| word.folded == wanted.folded)
            };
            found.extend(
                words
                    .windows(run.len())
                    .filter(is_run)
                    .map(|window| window[0].bytes.start..window[run.len() - 1].bytes.end),
            );
        }
        found.sort_by_key(|range| range.start);
        found
    }

    /// All of a short text, with its matches marked.
    pub fn marked(&self, text: &str) -> Vec<Span> {
        spans(text, 0..text.len(), &self.matches_in(text))
    }

    /// One line around the first match, without markdown’s marks. Empty where there is none.
    pub fn excerpt(&self, markdown: &str) -> Vec<Span> {
        let read = self.around_match(&without_marks(markdown));
        // The match may be in the markup itself, such as a link’s address.
        if read.is_empty() { self.around_match(markdown) } else { read }
    }

    fn around_match(&self, text: &str) -> Vec<Span> {
        let found = self.matches_in(text);
        let Some(first) = found.first() else { return Vec::new() };
        let earliest = text::grapheme_start(text, first.start.saturating_sub(BYTES_BEFORE));
        let after_space =
            text[earliest..first.start].find(' ').filter(|_| earliest > 0).map(|at| earliest + at + 1);
        let start = after_space.unwrap_or(earliest);
        spans(text, start..text::grapheme_start(text, start + EXCERPT_BYTES), &found)
    }
}

fn without_marks(markdown: &str) -> String {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let mut text = String::new();
    for event in Parser::new_ext(markdown, options) {
        match event {
            Event::Text(words) | Event::Code(words) | Event::Html(words) | Event::InlineHtml(words) => {
                text.push_str(&words)
            }
            Event::Start(tag) if is_inline(tag.to_end()) => {}
            Event::End(tag) if is_inline(tag) => {}
            _ => text.push(' '),
        }
    }
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn is_inline(tag: TagEnd) -> bool {
    matches!(tag, TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link | TagEnd::Image)
}

fn spans(text: &str, shown: Range<usize>, found: &[Range<usize>]) -> Vec<Span> {
    let (mut spans, mut at) = (Vec::new(), shown.start);
    let mut push = |text: &str, is_match| {
        spans
            .extend((!text.is_empty()).then(|| Span { text: text.replace(char::is_control, " "), is_match }));
    };
    push(if shown.start > 0 { "…" } else { "" }, false);
    for range in found.iter().filter(|range| range.start < shown.end) {
        let (start, end) = (range.start.max(at), range.end.clamp(at, shown.end));
        push(&text[at..start], false);
        push(&text[start..end], true);
        at = end;
    }
    push(&text[at..shown.end], false);
    push(if shown.end < text.len() { "…" } else { "" }, false);
    spans
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(typed: &str, text: &str) -> Vec<String> {
        let spans = Query::parse(typed).unwrap().excerpt(text);
        spans.into_iter().filter(|span| span.is_match).map(|span| span.text).collect()
    }

    #[test]
    fn case_accents_and_width_do_not_count() {
        assert_eq!(indexed("Crème BRÛLÉE, Straße; Łódź ＡＢＣ e\u{301}"), "creme brulee strasse lodz abc e");
        assert_eq!(found("creme bru", "Une Crème brûlée"), ["Crème", "brûlée"]);
    }

    #[test]
    fn a_word_is_found_inside_a_run_without_spaces() {
        assert_eq!(found("导出", "为什么导出CSV很慢"), ["导出"]);
        assert_eq!(found("csv", "为什么导出CSV很慢"), ["CSV"]);
        assert_eq!(found("ﾃﾞｰﾀ", "顧客データの移行"), ["データ"]);
        assert!(found("出导", "为什么导出很慢").is_empty());
    }

    #[test]
    fn an_excerpt_reads_as_its_markdown_shows() {
        let markdown =
            "## Plan\n\n- [x] **Fix** `a*b` in [docs](http://x.test/guide)\n  - my_var <b>\n\n|c|d|\n|-|-|";
        let spans = Query::parse("fix").unwrap().excerpt(markdown);
        let shown: String = spans.into_iter().map(|span| span.text).collect();
        assert_eq!(shown, "Plan Fix a*b in docs my_var <b> c d");
        assert_eq!(found("guide", markdown), ["guide"]);
    }

    #[test]
    fn operators_are_text() {
        let expression = |typed| Query::parse(typed).unwrap().expression();
        assert_eq!(expression(r#"a" OR title:b* -"#).unwrap(), r#""a"* "or"* "title b"*"#);
        assert_eq!(expression(r#"" * ( ^"#), None);
    }
}
