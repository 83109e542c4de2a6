//! Deflate streams and zips, read back by other people's code.

use std::io::{Cursor, Read};

use miniz_oxide::inflate::decompress_to_vec;
use smidge_pack::zip::{self as own_zip, Entry};
use smidge_pack::{Effort, Job, deflate, deflate_roughly, pack_unsearched};

use crate::texts::{Dice, job};

#[test]
fn any_data_inflates_again_and_is_no_larger_than_by_ordinary_deflate() {
    let mut dice = Dice(7);
    let mut cases = vec![vec![], vec![0], vec![7; 3000], (0..=255).collect()];
    cases.extend((0..30).map(|case| dice.soup(case * case * 3).into_bytes()));
    cases.push(dice.program(25_000).into_bytes());
    for data in cases {
        assert_eq!(decompress_to_vec(&deflate_roughly(&data)).unwrap(), data);
        let stream = deflate(&data, Effort::Fast);
        assert_eq!(decompress_to_vec(&stream).unwrap(), data);
        assert!(stream.len() <= miniz_oxide::deflate::compress_to_vec(&data, 9).len());
    }
}

#[test]
fn a_short_page_inflates_again_after_the_longest_search() {
    let mut dice = Dice(11);
    let page = "<!doctypehtml><body><script>l=(o,c=o.length+1)=>(o.sort((c,t)=>l(c)-l(t)),c*c),console.log(l([[[],[]],[],[[]]]))</script>";
    for data in (0..6).map(|case| dice.program(100 + 40 * case)).chain([page.to_owned()]) {
        assert_eq!(decompress_to_vec(&deflate(data.as_bytes(), Effort::Max)).unwrap(), data.as_bytes());
    }
}

#[test]
fn a_zip_is_not_written_with_a_stream_that_gives_something_else() {
    let [data, other] = ["moth ", "lamp "].map(|word| word.repeat(20).into_bytes());
    let stream = deflate(&data, Effort::Fast);
    for wrong in [deflate(&other, Effort::Fast), stream[..stream.len() - 2].to_vec()] {
        assert!(own_zip::write(&[Entry::with_deflated("a", &data, wrong)]).is_err());
    }
    assert!(own_zip::write(&[Entry::with_deflated("a", &data, stream)]).is_ok());
}

#[test]
fn a_packed_file_inflates_again_whatever_surrounds_its_script() {
    let mut dice = Dice(8);
    for (length, surroundings) in [(0, 0), (200, 10), (3000, 0), (3000, 300), (3000, 9000), (45_000, 20)] {
        let noise: String = (0..length).map(|_| char::from(33 + dice.below(94) as u8)).collect();
        let (before, after) = (dice.soup(surroundings), dice.soup(surroundings));
        let packed = pack_unsearched(&Job { before: &before, after: &after, ..job(&noise) }, None).unwrap();
        assert_eq!(decompress_to_vec(&packed.deflated).unwrap(), packed.file.as_bytes());
        assert!(packed.file.starts_with(&before) && packed.file.ends_with(&after));
        assert!(packed.payload_deflated_bytes <= packed.payload.len() * 6 / 8 * 1003 / 1000 + 30);
    }
}

#[test]
fn a_zip_opens_in_another_reader_and_is_as_large_as_promised() {
    let files = [("index.html", Dice(9).program(900).into_bytes()), ("é/empty", vec![]), ("a", vec![1, 2, 3])];
    let entries = files.each_ref().map(|(name, data)| Entry::new(name, data, Effort::Fast));
    let bytes = own_zip::write(&entries).unwrap();
    assert_eq!(bytes.len(), own_zip::size(&entries));
    assert_eq!(own_zip::size(&entries[..1]), entries[0].body_bytes() + 118);
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
    for (name, data) in files {
        let mut read = Vec::new();
        archive.by_name(name).unwrap().read_to_end(&mut read).unwrap();
        assert_eq!(read, data);
    }
}

#[cfg(unix)]
#[test]
fn info_zip_reads_a_name_that_is_not_ascii() {
    let folder = tempfile::tempdir().unwrap();
    let zip = own_zip::write(&[Entry::new("é猫.txt", b"moth", Effort::Fast)]).unwrap();
    std::fs::write(folder.path().join("a.zip"), zip).unwrap();
    let mut unzip = std::process::Command::new("unzip");
    assert!(unzip.args(["-q", "a.zip"]).env("LC_ALL", "C.UTF-8").current_dir(&folder).status().unwrap().success());
    assert_eq!(std::fs::read(folder.path().join("é猫.txt")).unwrap(), b"moth");
}
