//! Zips as other tools write them.

use std::io::{Cursor, Write};

use smidge_check::{Archive, MAX_ZIP_BYTES, Rule};
use smidge_unpack::MAX_UNZIPPED_BYTES;
use zip::CompressionMethod::{self, Deflated, Stored};
use zip::write::SimpleFileOptions;

fn zip_of(method: CompressionMethod, entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        writer.start_file(*name, SimpleFileOptions::default().compression_method(method)).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

fn error_of(zip: &[u8]) -> String {
    Archive::read(zip).err().expect("an error").to_string()
}

#[test]
fn reads_stored_and_deflated_files_in_folders() {
    for method in [Stored, Deflated] {
        let zip = zip_of(method, &[("./index.html", b"page"), ("art/", b""), ("art\\é.png", b"picture")]);
        let archive = Archive::read(&zip).unwrap();
        assert_eq!(archive.files.0.keys().collect::<Vec<_>>(), ["art/é.png", "index.html"]);
        assert_eq!(archive.files.0["index.html"], b"page");
        assert_eq!(archive.judge(zip.len()), []);
    }
}

#[test]
fn one_byte_over_the_budget_fails() {
    let zip = zip_of(Stored, &[("index.html", b"page")]);
    let findings = Archive::read(&zip).unwrap().judge(zip.len() - 1);
    assert_eq!(findings[0].rule, Rule::Size);
    assert!(findings[0].message.ends_with("by 1"), "{findings:?}");
}

#[test]
fn a_misplaced_index_is_named() {
    for (name, hint) in [("game/index.html", "has game/index.html"), ("Index.HTML", "has Index.HTML"), ("a.js", "top")]
    {
        let findings = Archive::read(&zip_of(Stored, &[(name, b"page")])).unwrap().judge(13312);
        assert_eq!(findings[0].rule, Rule::Index);
        assert!(findings[0].message.contains(hint), "{findings:?}");
    }
}

#[test]
fn damage_is_an_error_and_never_a_panic() {
    assert!(error_of(b"").contains("not a zip"));
    let mut zip = zip_of(Stored, &[("index.html", b"a page of text")]);
    let text = zip.windows(4).position(|window| window == b"page").unwrap();
    zip[text] ^= 1;
    assert!(error_of(&zip).contains("\"index.html\" cannot be unzipped"));

    let page = b"a page of text, a page of text";
    let zip = zip_of(Deflated, &[("index.html", page)]);
    for index in 0..zip.len() {
        let mut damaged = zip.clone();
        damaged[index] ^= 0xff;
        for archive in [&damaged, &zip[..index]].into_iter().filter_map(|zip| Archive::read(zip).ok()) {
            assert!(archive.files.0.get("index.html").is_none_or(|bytes| bytes == page), "byte {index}");
        }
    }
}

#[test]
fn a_rare_method_is_named() {
    let mut zip = zip_of(Stored, &[("index.html", b"page")]);
    let directory = zip.windows(4).position(|window| window == b"PK\x01\x02").unwrap();
    (zip[8], zip[directory + 10]) = (14, 14);
    assert!(error_of(&zip).contains("compressed with LZMA"));
}

#[test]
fn huge_input_is_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(MAX_ZIP_BYTES + 1).unwrap();
    assert!(Archive::open(file.path()).err().unwrap().to_string().contains("32 MiB"));

    let mut zip = zip_of(Deflated, &[("index.html", b"page")]);
    let directory = zip.windows(4).position(|window| window == b"PK\x01\x02").unwrap();
    zip[directory + 24..][..4].copy_from_slice(&(MAX_UNZIPPED_BYTES as u32 + 1).to_le_bytes());
    assert!(error_of(&zip).contains("64 MiB"));
}
