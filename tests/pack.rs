//! `smidge pack`.

use crate::support::{Folder, ballast, is_packed};

#[test]
fn text_comes_back_exactly_in_every_format() {
    // A function's source is the only way for a script to see its own text.
    let awkward = ["é😀\u{2028}\u{feff}", "a\r\nb\rc\0d", "</ScRiPt <!-- <script> `${'\"\\ é"];
    let folder = Folder::of(&[]);
    let (mut pages, mut wanted) = (Vec::new(), Vec::new());
    for (index, text) in awkward.into_iter().enumerate() {
        folder.write("in.js", format!("\u{feff}console.log(encodeURIComponent(()=>{{/*{text}*/}}).slice(12,-5))"));
        let ways = [("html", "none"), ("html", "none --dirty"), ("js", "none"), ("js", "model"), ("html", "model")];
        for (way, (extension, packer)) in ways.into_iter().enumerate() {
            let output = format!("out-{index}-{way}.{extension}");
            folder.smidge(&format!("pack in.js -o {output} --effort fast --packer {packer}"), 0);
            if extension == "js" {
                folder.write(&format!("{output}.html"), format!("<script src={output}></script>"));
            }
            pages.push(if extension == "js" { format!("{output}.html") } else { output });
            wanted.push(format!("*{text}"));
        }
    }
    for ((page, log), wanted) in pages.iter().zip(folder.visit(&pages)).zip(wanted) {
        let got = percent_encoding::percent_decode_str(&log[0]).decode_utf8_lossy();
        assert!(got.contains(&wanted), "{page}: {got:?} for {wanted:?}");
    }
}

#[test]
fn auto_takes_the_smaller_of_the_model_and_deflate() {
    for text in [String::new(), "alert(1)".to_owned(), ballast()] {
        let folder = Folder::of(&[("in.js", &text)]);
        let [auto, model, none] = ["auto", "model", "none"].map(|packer| {
            let json =
                folder.smidge(&format!("pack in.js -o {packer}.zip --packer {packer} --effort fast --json"), 0).json();
            assert_eq!((&json["budget"], &json["stages"][0]["bytes"]), (&13312.into(), &text.len().into()));
            assert_eq!(json["bytes"], folder.read(&format!("{packer}.zip")).len());
            json["bytes"].as_u64().unwrap()
        });
        assert_eq!(auto, model.min(none));
        assert_eq!(folder.entries("none.zip")["index.html"], format!("<script>{text}</script>").as_bytes());
    }
}

#[test]
fn text_past_the_models_limit_is_deflated_or_refused() {
    let folder = Folder::of(&[("in.js", &format!("//{}", "moth lamp ".repeat(105_000)))]);
    assert!(folder.smidge("pack in.js -o out.zip --effort fast", 0).stderr.contains("1 MiB"));
    assert!(!is_packed(&folder.entries("out.zip")["index.html"]));
    assert!(folder.smidge("pack in.js -o out.zip --packer model", 2).stderr.contains("1 MiB"));
}

#[test]
fn bad_input_is_named_and_the_last_output_stays() {
    let folder = Folder::of(&[("in.js", "alert(1)"), ("out.zip", "the last output")]);
    folder.write("latin.js", b"// ok\nalert('caf\xe9')");
    std::fs::File::create(folder.path("huge.js")).unwrap().set_len((32 << 20) + 1).unwrap();
    for (arguments, cause) in [
        ("latin.js -o out.zip", "this line is not valid UTF-8"),
        ("absent.js -o out.zip", "absent.js"),
        ("huge.js -o out.zip", "32 MiB"),
        ("in.js -o out.txt", ".zip, .html or .js"),
        ("in.js -o in.js", "it is an input"),
        ("in.js -o in.js/out.zip", "cannot write"),
    ] {
        let ran = folder.smidge(&format!("pack {arguments} --json"), 2);
        assert!(ran.stderr.contains(cause) && ran.stdout.is_empty(), "{arguments}: {}", ran.stderr);
    }
    assert_eq!((folder.text("out.zip"), folder.text("in.js")), ("the last output".into(), "alert(1)".into()));
}

/// Linux shows when the handler is in place, so the test need not guess at a delay.
#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_writes_the_best_so_far() {
    use std::process::{Command, Stdio};
    let folder = Folder::of(&[("in.js", &format!("{}console.log('whole')", ballast().repeat(4)))]);
    let child =
        folder.command("pack in.js -o out.html --effort max --packer model").stderr(Stdio::piped()).spawn().unwrap();
    let catches_interrupt = || {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        let mask = status.lines().find_map(|line| line.strip_prefix("SigCgt:")).unwrap();
        u64::from_str_radix(mask.trim(), 16).unwrap() & 2 != 0
    };
    while !catches_interrupt() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && String::from_utf8_lossy(&output.stderr).contains("interrupted"));
    assert_eq!(folder.visit(&["out.html".to_owned()]), [["whole"]]);
}

#[test]
fn js1k_counts_the_raw_bytes_of_the_script() {
    let repetitive = "console.log('a line that comes again and again');".repeat(40);
    let folder = Folder::of(&[("short.js", "alert(1)"), ("repetitive.js", &repetitive), ("long.js", &ballast())]);
    folder.smidge("pack short.js -o out.js --target js1k", 0);
    assert_eq!(folder.text("out.js"), "alert(1)");
    folder.smidge("pack repetitive.js -o out.js --target js1k --dirty --effort fast", 0);
    assert!(folder.text("out.js").len() < 160);
    folder.smidge("pack long.js -o out.js --target js1k --packer none", 1);
}

#[test]
fn a_packed_script_has_a_body_and_a_module_gets_a_warning() {
    let folder = Folder::of(&[("a.js", "console.log(document.body.tagName)"), ("b.js", "export const one = 1")]);
    assert_eq!(folder.smidge("pack a.js -o a.zip --effort fast", 0).stderr, "");
    assert_eq!(folder.visit(&[folder.unzip("a.zip")]), [["BODY"]]);
    assert!(folder.smidge("pack b.js -o b.zip --effort fast", 0).stderr.contains("b.js is no classic script"));
}
