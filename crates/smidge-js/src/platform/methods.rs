//! What built-in members of certain names give and do, on whichever object has them. A pass may go by these only
//! where the analysis shows that a member of that name is always a built-in one.

/// They call the function that they are given, and give it to nobody. Those that end in `Listener` take it second.
pub(crate) const CALLERS: &str = "addEventListener catch every filter find findIndex flatMap forEach map queueMicrotask \
    reduce removeEventListener requestAnimationFrame setInterval setTimeout some sort then";

/// They call their callback at once, and do not keep it.
pub(crate) const ITERATING: &str = "every filter find findIndex findLast findLastIndex flatMap forEach from map reduce \
    reduceRight replace replaceAll some sort toSorted";

pub(crate) const TIMERS: &str = "queueMicrotask requestAnimationFrame setInterval setTimeout";

/// How the names of the events start that only the user, or a method that dispatches, brings about.
pub(crate) const INPUT: &str = "click contextmenu dblclick drag drop input key mouse pointer resize scroll touch wheel";
/// What leads to an object of the browser's whose text or number can change, or changes it.
pub(crate) const MUTABLE_TEXTS: &str = "URL URLSearchParams searchParams classList relList getSelection createRange \
    Range location media encode getChannelData getImageData \
    DOMMatrix getTransform hash pushState replaceState setTime setDate setHours setMinutes setSeconds setMilliseconds \
    setMonth setFullYear setYear setUTCDate setUTCHours setUTCMinutes setUTCSeconds setUTCMilliseconds setUTCMonth \
    setUTCFullYear";
/// To set one of these changes the text of a link, or of `location`.
pub(crate) const URL_PARTS: &str = "href hash search pathname";
/// What gives a big integer, besides a literal.
pub(crate) const BIG_INTEGERS: &str = "BigInt BigInt64Array BigUint64Array getBigInt64 getBigUint64 epochNanoseconds";
/// The methods that can run a handler of one of those before they return.
pub(crate) const INPUT_DISPATCHERS: &str = "click dispatchEvent execCommand";

/// They change nothing, besides what a callback does.
pub(crate) const READING: &str = "Array Float32Array Float64Array Int32Array Int8Array Number String Uint8Array at charAt \
    charCodeAt concat every filter find findIndex fromCharCode includes indexOf join lastIndexOf map of padEnd padStart \
    parseFloat parseInt reduce repeat slice some split substr substring toFixed toLowerCase toString toUpperCase";

/// To set one of these may take the focus from an element or close it, and so run a handler.
pub(crate) const REPLACING: &str = "innerHTML innerText outerHTML outerText textContent popover";

/// These may move the focus or its element, close a popover, go to another part of the page or advance a request, and so
/// run a handler.
pub(crate) const STIRRING: &str = "after append appendChild assign before insertAdjacentElement insertBefore open prepend \
    replace send adoptNode moveBefore setHTML setHTMLUnsafe deleteCaption deleteCell deleteRow deleteTFoot deleteTHead \
    removeAttribute removeAttributeNS removeAttributeNode setAttributeNode setAttributeNodeNS toggleAttribute \
    removeNamedItem removeNamedItemNS setNamedItem setNamedItemNS \
    addRange collapse collapseToEnd collapseToStart deleteFromDocument extend modify selectAllChildren setBaseAndExtent \
    deleteContents extractContents insertNode surroundContents selectNode selectNodeContents setSelectionRange";

/// To set one of these may go to another part of the page, and so run a handler.
pub(crate) const NAVIGATING: &str = "hash href location pathname search";

/// They make a string of their only argument, and so take a list of one string as well.
pub(crate) const TAKE_TEXT: &str =
    "createElement getContext getElementById getExtension join querySelector querySelectorAll split";

/// They never hold a boolean.
pub(crate) const NUMERIC_MEMBERS: &str = "buttons clientX clientY keyCode length offsetX offsetY pageX pageY which";
pub(crate) const GIVE_NUMBERS: &str =
    "charCodeAt findIndex indexOf lastIndexOf now parseFloat parseInt requestAnimationFrame";
pub(crate) const GIVE_STRINGS: &str =
    "charAt fromCharCode join padEnd padStart repeat substr substring toFixed toLowerCase toString toUpperCase";

pub(crate) const MATH_CONSTANTS: &str = "E LN10 LN2 LOG10E LOG2E PI SQRT1_2 SQRT2";

/// The members that the window has in every browser, so that nothing uses one to test for a feature.
pub(crate) const IN_EVERY_WINDOW: &str = "AudioContext addEventListener alert cancelAnimationFrame clearInterval clearTimeout \
    confirm devicePixelRatio document getComputedStyle innerHeight innerWidth localStorage location matchMedia navigator \
    performance prompt removeEventListener requestAnimationFrame setInterval setTimeout";
