//! What particular members of the browser's objects do with strings and with the program's functions.

use smidge_source::is_among;

use super::{Context, Traits};

/// What a string is taken for where it ends. A member that no table here lists gets [`Sink::Stored`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Sink {
    /// The URL of a file that the browser loads.
    Url,
    /// A URL that may be followed, shown or taken apart.
    Link,
    /// The URL of a worker, a worklet or an `import()`.
    Script,
    /// That of an `import()` alone, which takes the module's exports.
    Module,
    /// It is given to a method by which a cache loads a file, though other objects have methods of that name.
    Cached,
    /// The method of a request.
    Verb,
    Markup,
    /// What an editing command inserts. It counts as markup and as a link.
    Inserted,
    /// Declarations or rules. A value that is assigned to one property comes with it, as in `display:none`.
    Style,
    /// A member of an object that the browser is given, written as a declaration, since it may be part of a keyframe.
    Option,
    /// A selector, an `id`, a class or a tag's name, by which elements are found.
    Selector,
    /// The name of a new element.
    Tag,
    /// The text of an element, which may be a script or a stylesheet.
    Content,
    /// For `eval` or `Function`.
    Code,
    /// The code of a timer or of an attribute such as `onclick`.
    Handler,
    Blob,
    Shader,
    /// The name of a uniform or an attribute of a shader.
    ShaderName,
    /// A key of a cache whose keys are all whole literals, so that one name does as well as another.
    Key,
    /// The text of an error or a warning.
    Message,
    /// It is compared, measured or shown, and never comes back.
    Inspected,
    /// It may come back, whole or in pieces, in a string that is not followed.
    Stored,
    /// Code or a member that is not known takes it, for any of the above.
    Unknown,
}

impl Sink {
    /// Whether a string that ends here may come back in one that is not followed.
    pub(crate) fn may_give_back(self) -> bool {
        !matches!(self, Self::Inspected | Self::Key | Self::Selector | Self::Code | Self::Shader | Self::ShaderName)
    }
}

/// The objects of the browser that are told from the rest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Interface {
    /// It may be the window.
    EventTarget,
    /// An element's `style`.
    Style,
    Context(Context),
    Exception,
    /// It may be a text node.
    Node,
    /// An element that `createElement` made, and that may be a script.
    Script,
    /// That of one of the browser's classes, whose heirs may be the window or data too.
    Prototype,
}

/// What leads to an object of the browser's whose `forEach` and `keys` give keys other than indices.
pub(crate) const MAP_LIKES: &str = "FormData formData URLSearchParams searchParams Headers headers attributeStyleMap \
    computedStyleMap styleMap keyStatuses hand parameters requestMIDIAccess getStats eventCounts highlights Highlight \
    getLayoutMap fonts states features trackedAnchors detectedPlanes detectedMeshes";

/// What leads to a function of the browser's that gives back the result of its callback.
pub(crate) const RESULT_GIVERS: &str = "postTask locks";

/// The collections whose members are named by the markup.
pub(crate) const NAMED_ITEMS: &str = "attributes elements forms";

/// The members through which a script element can get its text.
pub(crate) const SCRIPT_FILLERS: &str = "text textContent innerText innerHTML append appendChild prepend insertBefore \
    replaceChildren insertAdjacentText insertAdjacentHTML setHTMLUnsafe cloneNode";

/// Names of methods, the places of their arguments that are text, and what the text is taken for.
type Method = (&'static str, &'static [usize], Sink);

const ANY_PLACE: &[usize] = &[0, 1, 2, 3];

const METHODS: &[Method] = &[
    ("fetch fetchLater Audio Request", &[0], Sink::Url),
    ("open", &[1], Sink::Url),
    ("URL assign replace navigate openWindow redirect sendBeacon EventSource WebSocket", &[0], Sink::Link),
    ("Worker SharedWorker addModule register", &[0], Sink::Script),
    ("add addAll", &[0], Sink::Cached),
    ("importScripts", ANY_PLACE, Sink::Script),
    ("write writeln", ANY_PLACE, Sink::Markup),
    ("insertAdjacentHTML", &[1], Sink::Markup),
    ("execCommand", &[2], Sink::Inserted),
    ("createContextualFragment parseFromString setHTML setHTMLUnsafe parseHTML parseHTMLUnsafe", &[0], Sink::Markup),
    ("insertRule appendRule replaceSync", &[0], Sink::Style),
    ("FontFace addRule", &[1], Sink::Style),
    (
        "querySelector querySelectorAll closest matches webkitMatchesSelector getElementById \
         getElementsByClassName getElementsByName getElementsByTagName",
        &[0],
        Sink::Selector,
    ),
    ("getElementsByTagNameNS", &[1], Sink::Selector),
    ("createElement", &[0], Sink::Tag),
    ("createElementNS", &[1], Sink::Tag),
    ("append prepend after before replaceWith replaceChildren createTextNode Text", ANY_PLACE, Sink::Content),
    ("appendData", &[0], Sink::Content),
    ("insertAdjacentText insertData", &[1], Sink::Content),
    ("replaceData", &[2], Sink::Content),
    ("Blob File", &[0], Sink::Blob),
    ("shaderSource", &[1], Sink::Shader),
    ("getUniformLocation getAttribLocation getUniformBlockIndex getFragDataLocation", &[1], Sink::ShaderName),
    ("bindAttribLocation", &[2], Sink::ShaderName),
    (
        "alert confirm fillText strokeText measureText addEventListener removeEventListener getItem removeItem \
         getExtension test SpeechSynthesisUtterance",
        &[0],
        Sink::Inspected,
    ),
];

/// The window's `open` is not that of a request.
const WINDOW_METHODS: &[Method] = &[("open", &[0], Sink::Link)];

/// Where a method of the browser takes text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct TextArguments {
    pub places: &'static [usize],
    pub sink: Sink,
}

impl TextArguments {
    pub fn of(method: &str, is_on_window: bool) -> Option<Self> {
        let mut tables = WINDOW_METHODS.iter().filter(|_| is_on_window).chain(METHODS);
        tables.find(|(names, ..)| is_among(method, names)).map(|&(_, places, sink)| Self { places, sink })
    }

    /// Whether the arguments past those that a model tells apart are text too.
    pub fn takes_any_number(self) -> bool {
        self.places == ANY_PLACE
    }
}

/// The members and attributes that hold a URL on some of the browser's objects.
const LINKS: &str = "href xlink:href baseVal location pathname action formAction formaction srcset imageSrcset \
    imagesrcset data background";

/// The attributes of SVG that take a value of CSS, which may be a `url()`.
pub const PAINTING_ATTRIBUTES: &str = "fill stroke filter mask clip-path cursor marker-start marker-mid marker-end";

/// The members of options that do: those of a notification, and of a media session's artwork.
pub(crate) const LINK_OPTIONS: &str = "icon badge image src";

/// What a string that is assigned to `member` of one of the browser's objects is taken for.
pub(crate) fn sink_of_member(member: &str) -> Sink {
    match member {
        "src" | "poster" => Sink::Url,
        _ if is_among(member, LINKS) => Sink::Link,
        "innerHTML" | "outerHTML" | "srcdoc" => Sink::Markup,
        "style" | "cssText" => Sink::Style,
        "text" | "textContent" | "innerText" | "nodeValue" => Sink::Content,
        "download" | "fillStyle" | "strokeStyle" | "shadowColor" => Sink::Inspected,
        _ => Sink::Stored,
    }
}

/// What leads to an attribute as a node, and the members that set its value.
pub(crate) const ATTRIBUTE_NODES: &str =
    "attributes createAttribute createAttributeNS getAttributeNode getAttributeNodeNS";
pub(crate) const NODE_VALUES: &str = "value nodeValue textContent";

/// `whiteSpace` as `white-space`.
pub fn dashed(member: &str) -> String {
    let spelt = |letter: char| letter.is_ascii_uppercase().then_some('-').into_iter().chain(letter.to_lowercase());
    let prefix = member.strip_prefix("webkit").is_some_and(|rest| rest.starts_with(char::is_uppercase)).then_some('-');
    prefix.into_iter().chain(member.chars().flat_map(spelt)).collect()
}

/// Browsers have these attributes, and no standard's interface does.
const UNSPECIFIED_HANDLERS: &str = "onfocusin onfocusout onmousewheel onsearch onbeforecopy onbeforecut onbeforepaste";

/// Whether the browser runs what is assigned to this member, or written in this attribute, when an event comes.
pub(crate) fn is_handler(name: &str) -> bool {
    let is_member = || Traits::of(name).is_some_and(|traits| traits.has(Traits::USES_ASSIGNED));
    name.starts_with("on") && (is_member() || is_among(name, UNSPECIFIED_HANDLERS))
}

/// Whether a browser that is newer than the tables might.
pub(crate) fn may_be_handler(name: &str) -> bool {
    name.len() > "on".len() && name.starts_with("on") && name.bytes().all(|byte| byte.is_ascii_lowercase())
}

/// The globals that hold the window.
pub(crate) const WINDOW_NAMES: &str = "window self globalThis top parent frames";

/// Members that may hold the window, besides those that always do.
pub(crate) const EVENT_TARGETS: &str =
    "target currentTarget srcElement originalTarget explicitOriginalTarget view source";

/// Members that may hold a text node.
pub(crate) const NODE_HOLDERS: &str = "firstChild lastChild nextSibling previousSibling";

/// The members of a style whose text may hold the URL of an asset.
pub const STYLE_ADDRESSES: &str = "cssText background backgroundImage borderImage borderImageSource content cursor \
    listStyle listStyleImage mask maskImage clipPath shapeOutside webkitMask webkitMaskImage webkitMaskBoxImage \
    webkitMaskBoxImageSource";

/// Those of any object.
pub fn addresses() -> impl Iterator<Item = &'static str> {
    let others = "src currentSrc srcset poster href baseVal animVal url responseURL innerHTML outerHTML";
    others.split(' ').chain(STYLE_ADDRESSES.split(' '))
}

/// What leads to an object that keeps a callback, and runs it inside one of its own methods or a change of the document.
pub(crate) const CALLING_BACK: &str = "customElements customElementRegistry createTreeWalker createNodeIterator \
    trustedTypes ReadableStream WritableStream TransformStream";

/// What takes the body away, or leads to the element that holds it.
pub(crate) const BODY_REPLACERS: &str =
    "open replaceWith replaceChild replaceChildren documentElement parentNode parentElement scrollingElement";

/// What may lead to that element too, among others.
pub(crate) const ELEMENT_FINDERS: &str = "all children childNodes closest composedPath elementFromPoint \
    elementsFromPoint firstChild firstElementChild getElementsByTagName lastChild lastElementChild querySelector \
    querySelectorAll target";

/// To set one of these replaces all that is in an element.
pub const EMPTIERS: &str = "innerHTML innerText textContent";

/// The attributes by which SVG animates another, which may hold a URL.
pub const ANIMATED_VALUES: &str = "from to values";

/// The members of `RegExp` that give parts of the text which was last matched.
pub(crate) const LAST_MATCH: &str = "$1 $2 $3 $4 $5 $6 $7 $8 $9 $_ lastMatch lastParen leftContext rightContext";

/// Methods that give an iterator, whose `map` calls its callback later.
pub(crate) const ITERATOR_MAKERS: &str = "Iterator entries keys matchAll segment values";

/// Methods that deal in the names of uniforms, attributes or varyings in ways that are not followed.
pub(crate) const SHADER_REFLECTION: &str =
    "getActiveUniform getActiveAttrib getActiveUniformBlockName getUniformIndices";
pub(crate) const VARYING_REFLECTION: &str = "transformFeedbackVaryings getTransformFeedbackVarying";
