//! A model's markdown as styled text. What is not plainly markup stays as it was written.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::page::{Dialect, Page, Style};

const DEEPEST_INDENT: usize = 8;
const LONGEST_LINK: usize = 1000;

#[derive(Default)]
struct Writer {
    page: Page,
    style: Style,
    /// What each line starts with, for the lists and quotes that it is in.
    indents: Vec<&'static str>,
    /// The next number of each open list.
    lists: Vec<Option<u64>>,
    /// Line breaks that are owed before more text.
    breaks: usize,
    is_after_bullet: bool,
}

impl Writer {
    fn write(&mut self, text: &str) {
        for (index, line) in text.split('\n').enumerate() {
            self.breaks += index.min(1);
            if !line.is_empty() {
                self.begin_line(true);
                self.page.push(line, &self.style);
            }
        }
    }

    fn begin_line(&mut self, is_indented: bool) {
        let (breaks, plain) = (std::mem::take(&mut self.breaks), &Style::default());
        self.is_after_bullet = false;
        if breaks > 0 || self.page.text.is_empty() {
            self.page.push(&"\n".repeat(breaks), plain);
            let depth = if is_indented { DEEPEST_INDENT } else { 0 };
            self.indents.iter().take(depth).for_each(|indent| self.page.push(indent, plain));
        }
    }

    fn leave_room(&mut self) {
        if !self.is_after_bullet && !self.page.text.is_empty() {
            self.breaks = self.breaks.max(if self.lists.is_empty() { 2 } else { 1 });
        }
    }

    fn block(&mut self, code: &str, language: &str) {
        self.is_after_bullet = false;
        self.leave_room();
        self.begin_line(false);
        let style = Style { block: Some(language.chars().take(40).collect()), ..Style::default() };
        self.page.push(code.trim_end_matches('\n'), &style);
        self.leave_room();
    }

    fn bullet(&mut self) {
        self.leave_room();
        let bullet = match self.lists.last_mut() {
            Some(Some(number)) => format!("{}. ", std::mem::replace(number, *number + 1)),
            _ => "• ".to_owned(),
        };
        self.write(&bullet);
        self.indents.push("    ");
        self.is_after_bullet = true;
    }
}

fn is_web_address(address: &str) -> bool {
    address.len() <= LONGEST_LINK && ["https://", "http://"].iter().any(|scheme| address.starts_with(scheme))
}

pub(super) fn read(source: &str, dialect: &Dialect) -> Page {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    let mut events = Parser::new_ext(source, options).into_offset_iter();
    let mut out = Writer::default();
    // For each open tag: the style around it, and what to write when it closes.
    let mut open: Vec<(Style, String)> = Vec::new();
    while let Some((event, range)) = events.next() {
        let written = &source[range.clone()];
        match event {
            Event::Start(Tag::CodeBlock(kind)) => {
                let code = events.by_ref().map_while(|(event, _)| match event {
                    Event::Text(text) => Some(text.into_string()),
                    _ => None,
                });
                let info = if let CodeBlockKind::Fenced(info) = &kind { &**info } else { "" };
                out.block(&code.collect::<String>(), info.split_whitespace().next().unwrap_or_default());
            }
            // Neither service has tables, and in a fixed width the columns may still line up.
            Event::Start(Tag::Table(_)) => {
                events.find(|(event, _)| *event == Event::End(TagEnd::Table));
                out.block(written, "");
            }
            Event::Start(tag) => {
                let (around, mut closing) = (out.style.clone(), String::new());
                // `__init__`, `_a_b_`, `2*3*4` and `~1~2` are more often meant as they stand.
                let is_literal = written.starts_with('_')
                    || (written.starts_with('~') && !written.starts_with("~~"))
                    || source[..range.start].ends_with(|c: char| c.is_ascii_alphanumeric() || c == '/');
                match tag {
                    Tag::Emphasis | Tag::Strong | Tag::Strikethrough if is_literal => {
                        let is_double = tag == Tag::Strong || written.starts_with("~~");
                        closing = written.chars().take(1 + usize::from(is_double)).collect();
                        out.write(&closing);
                    }
                    Tag::Emphasis => out.style.italic = true,
                    Tag::Strong => out.style.bold = true,
                    Tag::Strikethrough => out.style.struck = true,
                    Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                        let label = written.trim_start_matches(['!', '[', '`']);
                        let is_shown = label.starts_with(['<']) || label.starts_with(&format!("{dest_url}]"));
                        if label.starts_with(']') {
                            closing = dest_url.into_string();
                        } else if dialect.has_links && is_web_address(&dest_url) {
                            out.style.link = Some(dest_url.into_string());
                        } else if !is_shown {
                            closing = format!(" ({dest_url})");
                        }
                    }
                    Tag::Item => out.bullet(),
                    _ => {
                        out.leave_room();
                        match tag {
                            Tag::Heading { .. } => out.style.bold = true,
                            Tag::BlockQuote(_) => out.indents.push("> "),
                            Tag::List(first) => out.lists.push(first),
                            _ => {}
                        }
                    }
                }
                open.push((around, closing));
            }
            Event::End(tag) => {
                let (around, closing) = open.pop().unwrap_or_default();
                out.style = around;
                out.write(&closing);
                match tag {
                    TagEnd::Item | TagEnd::BlockQuote(_) => {
                        out.indents.pop();
                        out.is_after_bullet = false;
                    }
                    TagEnd::List(_) => drop(out.lists.pop()),
                    _ => {}
                }
            }
            Event::Code(code) => {
                out.style.code = true;
                out.write(&code);
                out.style.code = false;
            }
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => out.write(&text),
            Event::SoftBreak | Event::HardBreak => out.write("\n"),
            Event::Rule => {
                out.leave_room();
                out.write("———");
            }
            _ => out.write(written),
        }
    }
    out.page
}
