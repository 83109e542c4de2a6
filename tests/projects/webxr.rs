//! WebXR entries, against the libraries that the contest hosts as npm has them.

use crate::support::{Folder, is_packed, light_ballast};

const HOST: &str = "https://play.js13kgames.com";

const THREE: &str = "class Lantern extends Mesh {
  constructor(glowColour) { super(new T.BoxGeometry(), new T.MeshBasicMaterial({ color: glowColour })); this.flickerCount = 0 }
}
addEventListener('DOMContentLoaded', () => {
  const renderer = new T.WebGLRenderer(), scene = new T.Scene(), camera = new T.PerspectiveCamera(), ownLantern = new Lantern(0xff0000);
  const ownTally = { drawnFrames: 0 };
  renderer.xr.enabled = true;
  camera.position.z = 3;
  scene.add(ownLantern);
  onclick = () => console.log(ownTally.drawnFrames++);
  renderer.render(scene, camera);
  const gl = renderer.getContext(), pixel = new Uint8Array(4);
  gl.readPixels(150, 75, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
  console.log(pixel.join(), ownLantern.flickerCount, ++ownTally.drawnFrames);
});";

const AFRAME: &str = "var ownTally = { drawnFrames: 0 };
window.finished = new Promise((done) => AFRAME.registerComponent('hover-by', {
  schema: { liftHeight: { default: 1 } },
  init() { this.el.object3D.position.y = this.data.liftHeight },
  tick() { if (++ownTally.drawnFrames == 2) done(console.log(this.el.object3D.position.y, this.el.getObject3D('mesh').material.color.getHexString(), THREE.REVISION > 100)) },
}));";

#[test]
fn entries_run_against_the_hosted_libraries() {
    let scene = "<a-scene renderer='antialias: false' style='width: 40px; height: 40px' embedded><a-box color=#00ff00 hover-by='liftHeight: 4'></a-box></a-scene>";
    let import = |from: &str| format!("import * as T from '{from}'; import {{ Mesh }} from '{from}'; {THREE}");
    let (module, url) = ("<script type=module src=main.js></script>", format!("{HOST}/2026/webxr/three.js"));
    let (red, green) = ("255,0,0,255 0 1", "4 00ff00 true");
    let entries = [
        (module.to_owned(), import(&url), red),
        (module.to_owned(), import("/2026/webxr/three.js"), red),
        (
            format!("<script type=importmap>{{\"imports\":{{\"three\":\"{url}\"}}}}</script>{module}"),
            import("three"),
            red,
        ),
        (
            format!("<script src={HOST}/2026/webxr/aframe.js></script><script src=main.js></script>{scene}"),
            AFRAME.to_owned(),
            green,
        ),
        (
            format!("<script defer src=/2026/webxr/aframe.js></script><script defer src=main.js></script>{scene}"),
            AFRAME.to_owned(),
            green,
        ),
    ];
    let (folder, mut pages) = (Folder::of(&[]), Vec::new());
    for (index, (page, code, _)) in entries.iter().enumerate() {
        folder.write(&format!("{index}/index.html"), format!("<!doctype html>{page}"));
        folder.write(&format!("{index}/main.js"), format!("{code}{}", light_ballast()));
        folder.write(&format!("{index}/public/2026/webxr/three.js"), "a copy for development");
        assert_eq!(folder.smidge(&format!("build {index} -o {index}.zip --effort fast"), 0).stderr, "");
        let files = folder.entries(&format!("{index}.zip"));
        assert!(files.len() == 1 && is_packed(&files["index.html"]), "{index}");
        pages.push(folder.unzip(&format!("{index}.zip")));

        // Without the ballast, the page is too short to pack.
        folder.write(&format!("{index}/main.js"), code);
        folder.smidge(&format!("build {index} -o {index}.html --effort fast"), 0);
        let plain = folder.text(&format!("{index}.html"));
        assert!(
            plain.contains("console.log") && !plain.contains("ownTally") && !plain.contains("drawnFrames"),
            "{plain}"
        );
    }
    // The pages name another host, so the browser gets a network of loopback alone.
    let pages: Vec<&str> = pages.iter().map(String::as_str).collect();
    let logs: Vec<Vec<String>> =
        serde_json::from_str(&folder.drive_offline("projects/webxr.mjs", &pages).stdout).unwrap();
    for (log, (page, _, wanted)) in logs.iter().zip(&entries) {
        let own: Vec<_> = log
            .iter()
            .filter(|line| !["A-Frame Version", "THREE Version"].iter().any(|it| line.starts_with(it)))
            .collect();
        assert_eq!(own, [wanted], "{page}");
    }
}

#[test]
fn other_code_from_the_network_is_no_library() {
    for url in
        ["https://js13kgames.com.example/2026/webxr/three.js", "https://example.com/js13kgames.com/webxr/three.js"]
    {
        let folder = Folder::of(&[
            ("a/main.js", &format!("import '{url}'")),
            ("b/page.html", &format!("<script src={url}></script>")),
        ]);
        assert!(folder.smidge("build a/main.js", 2).stderr.contains("no code from the network"));
        assert!(folder.smidge("build b/page.html --effort fast", 0).stderr.contains("outside resource"));
    }
}

#[test]
fn a_module_above_the_markup_is_packed_though_it_awaits() {
    let page = "<script type=module src=main.js></script><h1>Moths</h1>";
    let main = format!(
        "import {{ Scene }} from 'https://js13kgames.com/2025/webxr/three.module.js';
        (async () => console.log(await new Scene()))();\n{}",
        light_ballast()
    );
    let folder = Folder::of(&[("index.html", page), ("main.js", &main)]);
    folder.smidge("build --effort fast", 0);
    assert!(is_packed(&folder.entries("dist/game.zip")["index.html"]));
}
