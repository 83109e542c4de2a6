//! The playground: the command in WebAssembly, and its page.

use crate::support::{Folder, SMIDGE, node_in_root};

#[test]
fn the_page_gives_what_the_command_does() {
    let folder = Folder::of(&[]);
    node_in_root(&["playground/build.mjs", "--quick", "--out", folder.path("site").to_str().unwrap()]);
    folder.drive_offline("playground/results.mjs", &["site", SMIDGE]);
    folder.drive_offline("playground/page.mjs", &["site"]);
}
