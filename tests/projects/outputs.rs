//! No command replaces a file that smidge did not write, unless the user names it.

use crate::support::Folder;

#[test]
fn a_file_beside_the_output_is_replaced_only_if_smidge_wrote_it() {
    let settings = "[outputs]\n'server.js' = 'src/server.ts'";
    let folder = Folder::of(&[
        ("index.html", "<script>alert(1)</script>"),
        ("public/README.md", "public"),
        ("src/server.ts", "console.log(1)"),
        ("smidge.toml", settings),
    ]);
    for mine in ["README.md", "server.js"] {
        folder.write(mine, "mine");
        for output in ["game.html", "game.js", "new/../game.html"] {
            let said = folder.smidge(&format!("build --effort fast -o {output}"), 2).stderr;
            assert!(said.contains(mine) && said.contains("smidge did not write"), "{said}");
            assert!(folder.text(mine) == "mine" && !folder.path("game.html").exists());
        }
        std::fs::remove_file(folder.path(mine)).unwrap();
    }
    folder.smidge("build --effort fast -o game.html", 0);
    folder.write("public/README.md", "newer");
    folder.smidge("build --effort fast -o game.html", 0);
    assert_eq!(folder.text("README.md"), "newer");

    folder.write("README.md", "edited by hand");
    folder.smidge("build --effort fast -o game.html", 2);
    assert_eq!(folder.text("README.md"), "edited by hand");
}

#[test]
fn another_tools_file_in_the_default_place_is_kept() {
    let folder = Folder::of(&[("main.js", "alert(1)"), ("dist/game.zip", "submitted"), ("dist/report.html", "mine")]);
    assert!(folder.smidge("build --effort fast", 0).stderr.contains("old1-game.zip"));
    folder.smidge("report --effort fast", 0);
    folder.write("main.js", "alert(2)");
    assert_eq!(folder.smidge("build --effort fast", 0).stderr + &folder.smidge("report --effort fast", 0).stderr, "");
    assert_eq!([folder.text("dist/old1-game.zip"), folder.text("dist/old1-report.html")], ["submitted", "mine"]);
}

#[test]
fn an_earlier_output_is_no_source() {
    for command in
        ["report -o public/report.html", "build --report index.html", "build -o INDEX.js", "build -o index.html"]
    {
        let folder = Folder::of(&[("game.js", "alert('first') // private"), ("public/a.txt", "")]);
        folder.smidge(&format!("{command} --effort fast"), 0);
        folder.write("game.js", "alert('second')");
        folder.smidge("build --effort fast", 0);
        let files = folder.entries("dist/game.zip");
        assert_eq!(Vec::from_iter(files.keys()), ["a.txt", "index.html"], "{command}");
        assert!(String::from_utf8_lossy(&files["index.html"]).contains("second"), "{command}");
    }
}

#[test]
fn an_edited_shim_a_further_page_and_a_carts_report_are_not_written_over() {
    let entry = Folder::of(&[("main.js", "alert(1)"), ("smidge.toml", "target = 'js1k'")]);
    entry.smidge("build --effort fast", 0);
    entry.write("dist/index.html", entry.text("dist/index.html") + "mine");
    entry.smidge("build --effort fast", 0);
    assert!(entry.text("dist/old1-index.html").ends_with("mine"));

    let pages = Folder::of(&[("index.html", "<a href=help.html onclick=alert(1)>"), ("help.html", "help")]);
    assert!(pages.smidge("build -o out/index.html --report out/help.html", 2).stderr.contains("it is the output too"));

    let cart = Folder::of(&[("a.p8", "pico-8 cartridge\nversion 42\n__lua__\n?1\n"), ("dist/report.html", "mine")]);
    cart.smidge("report --effort fast", 0);
    assert_eq!(cart.text("dist/old1-report.html"), "mine");
}

#[test]
fn an_input_is_known_by_any_path() {
    let page = "<script src=debug.js></script>";
    let folder = Folder::of(&[
        ("index.html", page),
        ("debug.js", "mine"),
        ("release.js", "alert(1)"),
        ("smidge.toml", "[alias]\n'debug.js' = 'release.js'"),
    ]);
    for command in [
        "build -o dist/../index.html",
        "build -o a/b/../.././index.html",
        "report -o dist/../index.html",
        "build -o debug.js",
        "minify release.js -o out/../debug.js",
        "pack release.js -o dist/../release.js",
    ] {
        assert!(folder.smidge(command, 2).stderr.contains("it is an input"), "{command}");
    }
    assert_eq!(["index.html", "debug.js", "release.js"].map(|it| folder.text(it)), [page, "mine", "alert(1)"]);
}

#[test]
fn bits_replaces_only_generated_code() {
    let folder = Folder::of(&[]);
    for output in ["ship.lua", "ship.js", "ship.d.ts"] {
        folder.write("ship.bits", "data speeds: list of 0..9 from \"speeds.json\"\n");
        folder.write("speeds.json", "[1, 2]");
        folder.write(output, "by hand");
        assert!(
            folder.smidge(&format!("bits ship.bits -o new/../{output}"), 2).stderr.contains("smidge did not write")
        );
        assert_eq!(folder.text(output), "by hand");
        std::fs::remove_file(folder.path(output)).unwrap();
        folder.smidge(&format!("bits ship.bits -o {output}"), 0);
        folder.write("ship.bits", "data paces: list of 0..9 from \"speeds.json\"\n");
        folder.smidge(&format!("bits ship.bits -o {output}"), 0);
        assert!(folder.text(output).contains("paces"));
    }
}

#[test]
fn a_whole_folder_ships_without_packages_settings_or_earlier_outputs() {
    for (include, output) in [("['.']", ""), ("'./'", "-o game.zip"), ("['../game']", "-o out/game.zip"), ("'*'", "")] {
        let folder = Folder::of(&[
            ("game/index.html", "<script src=main.js></script>"),
            ("game/main.js", "alert(1)"),
            ("game/notes.txt", "wanted"),
            ("game/node_modules/a/index.js", "1"),
            ("game/smidge.toml", &format!("include = {include}")),
        ]);
        let zip = format!("game/{}", output.strip_prefix("-o ").unwrap_or("dist/game.zip"));
        for _ in 0..2 {
            folder.smidge(&format!("build game --effort fast {}", output.replace("-o ", "-o game/")), 0);
            assert!(folder.entries(&zip).keys().eq(["index.html", "notes.txt"]), "{:?}", folder.entries(&zip).keys());
        }
    }
}
