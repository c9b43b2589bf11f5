//! A line on an HTML page, and what ties it to lines in the other columns.

use std::fmt::Write;

/// Makes text safe in an element or a quoted attribute, and shows its control characters.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '<' | '>' | '&' | '"' | '\'' => _ = write!(escaped, "&#{};", u32::from(c)),
            c if c.is_control() && c != '\t' => escaped.extend(c.escape_debug()),
            c => escaped.push(c),
        }
    }
    escaped
}

/// `keys` are separated by spaces: first what the line is, then what it came from. A line without any is a label.
pub fn row(keys: &str, text: &str) -> String {
    match keys {
        "" => format!("<p class=label>{}</p>\n", escape(text)),
        _ => format!("<p data-keys=\"{keys}\">{}</p>\n", escape(text)),
    }
}

#[test]
fn markup_and_control_characters_stay_text() {
    assert_eq!(row("v1", "</script>\n\"&'"), "<p data-keys=\"v1\">&#60;/script&#62;\\n&#34;&#38;&#39;</p>\n");
}
