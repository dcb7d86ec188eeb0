//! A page that needs no other file, and runs no script.

use super::{Plot, Table};

pub struct Document {
    title: String,
    body: String,
}

impl Document {
    pub fn new(title: &str) -> Self {
        Self { title: escape(title), body: String::new() }
    }

    pub fn paragraph(&mut self, text: &str) {
        self.body += &format!("<p>{}</p>\n", escape(text));
    }

    pub fn table(&mut self, table: &Table) {
        if !table.is_empty() {
            self.body += &table.to_html();
        }
    }

    pub fn plots(&mut self, heading: &str, plots: impl IntoIterator<Item = Plot>) {
        let figures: String = plots.into_iter().filter_map(|plot| plot.to_html()).collect();
        if !figures.is_empty() {
            self.body +=
                &format!("<h2>{}</h2>\n<div class=\"plots\">\n{figures}</div>\n", escape(heading));
        }
    }

    pub fn finish(self) -> String {
        let (Self { title, body }, style) = (self, include_str!("page.css"));
        format!(
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>{title}</title>\n<style>\n{style}</style>\n<h1>{title}</h1>\n{body}</html>\n"
        )
    }
}

/// For the content of an element or a quoted attribute.
pub(super) fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
