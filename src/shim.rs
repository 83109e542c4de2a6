//! The page that a JS1k entry runs in.

use std::path::Path;

use percent_encoding::utf8_percent_encode;
use smidge_js::Context;

use crate::artefact::PAGE_NAME;
use crate::error::Result;
use crate::page::{Tag, start_tag};
use crate::{cli, output, quote};

pub const ENTRY_NAME: &str = "entry.js";
const PAGE: &str = include_str!("shim.html");
/// Tells a page that smidge wrote from one of the author's.
const MARK: &str = r#"<meta name="generator" content="smidge">"#;

/// The bar above the demo.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Header {
    Painted,
    /// It takes its room but shows nothing, so that a check can tell a blank screen.
    Blank,
}

/// The shim, followed by the markup of `scripts`.
pub fn page(context: Context, header: Header, scripts: &str) -> String {
    let shim = (PAGE.trim_end())
        .replace("VISIBILITY", if header == Header::Painted { "visible" } else { "hidden" })
        .replace("VARIABLE", context.variable())
        .replace("CONTEXT", context.name());
    shim + scripts
}

/// The shim for the script in the file `name` beside it.
pub fn page_for(context: Context, header: Header, name: &str) -> String {
    page(context, header, &(start_tag(&Tag::named("script").with("src", &quote::url_path(name))) + "</script>"))
}

/// The shim with `script` inside it.
pub fn page_around(context: Context, script: &str) -> String {
    let element = if quote::fits_in_script_element(script) {
        format!("<script>{script}</script>")
    } else {
        let encoded = utf8_percent_encode(script, quote::URL_IN_ATTRIBUTE);
        format!("<script src=\"data:text/javascript;charset=utf-8,{encoded}\"></script>")
    };
    page(context, Header::Painted, &element)
}

/// Writes the page that runs `script`, unless a page of the author's is in its place.
pub fn write_beside(script: &Path, context: Context) -> Result<()> {
    let path = script.with_file_name(PAGE_NAME);
    if std::fs::read(&path).is_ok_and(|old| !String::from_utf8_lossy(&old).contains(MARK)) {
        cli::tell(format!("warning: {} is not smidge's, so the entry gets no page; try -o NAME.html", path.display()));
        return Ok(());
    }
    let name = script.file_name().unwrap_or_default().to_string_lossy();
    output::write(&path, page_for(context, Header::Painted, &name).as_bytes())
}
