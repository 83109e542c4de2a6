//! The page that a JS1k entry runs in. It stands for the contest's frame, so the contest's header is no part of it.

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

/// What the contest lets an entry load. `'self'` is for the entry itself, and for the files of its source.
const CONTEST_POLICY: &str = "default-src 'self' data:; connect-src 'none'; \
    script-src 'self' 'unsafe-inline' 'unsafe-eval'; style-src 'self' data: 'unsafe-inline'";
/// Those that the contest switches on.
const EXTENSIONS: &str = "OES_texture_float OES_texture_float_linear OES_standard_derivatives \
    EXT_texture_filter_anisotropic WEBGL_compressed_texture_s3tc";

/// The page's content security policy.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Policy {
    /// None, since the client of `dev` must reach its server.
    Open,
    Contest,
}

/// The shim, followed by the markup of `scripts`.
pub fn page(context: Context, policy: Policy, scripts: &str) -> String {
    let (variable, name) = (context.variable(), context.name());
    let setup = if context == Context::Flat {
        format!("{variable} = a.getContext('{name}');")
    } else {
        format!(
            "{variable} = a.getContext('{name}', {{ antialias: true, stencil: true }});\n  \
            '{EXTENSIONS}'.split(' ').forEach((name) => {variable}?.getExtension(name));"
        )
    };
    let meta = format!("<meta http-equiv=\"Content-Security-Policy\" content=\"{CONTEST_POLICY}\">");
    PAGE.trim_end().replace("POLICY", if policy == Policy::Contest { &meta } else { "" }).replace("SETUP", &setup)
        + scripts
}

/// The shim for the script in the file `name` beside it.
pub fn page_for(context: Context, policy: Policy, name: &str) -> String {
    page(context, policy, &(start_tag(&Tag::named("script").with("src", &quote::url_path(name))) + "</script>"))
}

/// The shim with `script` inside it.
pub fn page_around(context: Context, script: &str) -> String {
    let element = if quote::fits_in_script_element(script) {
        format!("<script>{script}</script>")
    } else {
        let encoded = utf8_percent_encode(script, quote::URL_IN_ATTRIBUTE);
        format!("<script src=\"data:text/javascript;charset=utf-8,{encoded}\"></script>")
    };
    page(context, Policy::Open, &element)
}

/// Writes the page that runs `script`, unless a page of the author's is in its place.
pub fn write_beside(script: &Path, context: Context) -> Result<()> {
    let path = script.with_file_name(PAGE_NAME);
    if std::fs::read(&path).is_ok_and(|old| !String::from_utf8_lossy(&old).contains(MARK)) {
        cli::tell(format!("warning: {} is not smidge's, so the entry gets no page; try -o NAME.html", path.display()));
        return Ok(());
    }
    let name = script.file_name().unwrap_or_default().to_string_lossy();
    output::write(&path, page_for(context, Policy::Open, &name).as_bytes())
}
