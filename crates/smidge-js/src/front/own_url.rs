//! Keeps what a classic script gets from the URL of its file, once it stands in the page.

use oxc::ast::AstKind;
use oxc::ast::ast::Expression;
use oxc::span::GetSpan;
use smidge_source::{Edit, Error};

use crate::Program;
use crate::script::is_relative;
use crate::syntax::{quoted, range, string_value, wrap};

impl Program {
    /// Gives its element the `src` that it had. A script that has started loads nothing on that.
    pub fn with_source_attribute(&self, url: &str) -> Result<Self, Error> {
        let start = self.study(|semantic| {
            semantic.nodes().program().body.first().map_or(self.text().len(), |it| it.span().start as usize)
        })?;
        let mut code = smidge_source::Mapped { sources: self.code.sources.clone(), ..Default::default() };
        code.copy(&self.code, 0..start);
        code.push(&format!(";document.currentScript.src={};", quoted(url)), None);
        code.copy(&self.code, start..self.text().len());
        Ok(Self::new(code, self.goal(), self.platform))
    }

    /// Lets each relative `import()` start from `folder`, which is a URL from the page, such as `./js/`.
    pub fn importing_from(&self, folder: &str) -> Result<Self, Error> {
        let edits = self.study(|semantic| {
            let imports = semantic.nodes().iter().filter_map(|node| match node.kind() {
                AstKind::ImportExpression(import) => rebased(&import.source, folder),
                _ => None,
            });
            imports.flatten().collect()
        })?;
        Ok(self.edited(edits))
    }

    /// For the analysis alone: all that starts from the script's own URL starts from `folder`.
    pub fn lying_in(&self, folder: &str) -> Result<Self, Error> {
        let edits = self.study(|semantic| {
            let urls = semantic.nodes().iter().filter_map(|node| node.kind().as_static_member_expression());
            let own = urls.filter(|it| matches!(it.object, Expression::ImportMeta(_)) && it.property.name == "url");
            own.map(|it| (range(it.span), format!("new URL({}).href", quoted(folder)))).collect()
        })?;
        self.edited(edits).importing_from(folder)
    }
}

fn rebased(specifier: &Expression<'_>, folder: &str) -> Option<[Edit; 2]> {
    let folder = quoted(folder);
    let open = match known_start(specifier).filter(|it| !it.trim_start_matches('.').is_empty()) {
        Some(start) if is_relative(start) => format!("{folder}+("),
        Some(_) => return None,
        None => format!("(url=>/^\\.\\.?\\//.test(url)?{folder}+url:url)("),
    };
    Some(wrap(specifier.span(), open, ")"))
}

fn known_start<'a>(text: &Expression<'a>) -> Option<&'a str> {
    match text {
        Expression::TemplateLiteral(template) => template.quasis[0].value.cooked.map(|it| it.as_str()),
        Expression::BinaryExpression(sum) => known_start(&sum.left),
        _ => string_value(text),
    }
}
