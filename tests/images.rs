//! Images and binary files in the packed text: the game gets the same pixels and bytes as from its source.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::support::{Folder, light_ballast, numbers};

const HIDDEN: [u8; 4] = [9, 99, 9, 0];
const LOAD: &str =
    "const load = (image) => new Promise((done) => { image.onload = image.onerror = () => done(image) });";
const IN_2D: &str = "function show(image) {
  const canvas = document.body.appendChild(document.createElement('canvas')), context = canvas.getContext('2d');
  context.drawImage(image, 0, 0);
  console.log(image.width, image.height, context.getImageData(0, 0, 300, 60).data.reduce((sum, it) => sum * 31 + it | 0));
}";
const IN_WEBGL: &str = "function show(image) {
  const gl = document.createElement('canvas').getContext('webgl'), texture = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, texture);
  UPLOAD(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, image);
  gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
  gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
  const samples = new Uint8Array(4 * image.width * image.height);
  gl.readPixels(0, 0, image.width, image.height, gl.RGBA, gl.UNSIGNED_BYTE, samples);
  console.log(samples.reduce((sum, it) => sum * 31 + it | 0), samples.includes(99));
}";

/// Blots of `count` opaque colours and of the `others`, which mostly go on from row to row.
fn sprites(width: usize, height: usize, count: u8, others: &[[u8; 4]], gamma: Option<f32>) -> Vec<u8> {
    let colours: Vec<_> = (0..count).map(|it| [4 * it, 254 - 2 * it, 200, 255]).chain(others.iter().copied()).collect();
    let (mut dice, mut samples) = (numbers(width as u32).map(|it| it as usize), Vec::new());
    let mut row: Vec<_> = (0..width).map(|x| colours[x % colours.len()]).collect();
    for _ in 0..height {
        samples.extend(row.as_flattened());
        for (x, colour) in (0..width / 8).map(|_| (dice.next().unwrap() % (width - 1), dice.next().unwrap())) {
            row[x] = if colour % 4 == 0 { colours[colour / 4 % colours.len()] } else { row[x + 1] };
        }
    }
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgba);
    gamma.into_iter().for_each(|gamma| encoder.set_source_gamma(png::ScaledFloat::new(gamma)));
    encoder.write_header().unwrap().write_image_data(&samples).unwrap();
    file
}

fn write_game(folder: &Folder, name: &str, code: &str) {
    let code = format!("{LOAD}\nwindow.finished = (async () => {{ {code} }})();\n{}", light_ballast());
    folder.write(&format!("{name}/index.html"), format!("<body><script>{code}</script>"));
}

/// Builds a game, and gives its page's text before packing and the names of its further files.
fn build(folder: &Folder, name: &str) -> (String, Vec<String>) {
    folder.smidge(&format!("build {name} -o {name}.zip --effort fast"), 0);
    let entries = folder.entries(&format!("{name}.zip"));
    let page = String::from_utf8_lossy(&entries["index.html"]);
    let script = page.split_once("<script>").unwrap().1.split_once("</script>").unwrap().0;
    folder.write("unpack.cjs", format!("globalThis.document = {{ write: eval = console.log }}; {script}"));
    (folder.node("unpack.cjs").stdout, entries.into_keys().filter(|name| name != "index.html").collect())
}

fn assert_same(folder: &Folder, names: &[&str]) {
    let pair = |name: &&str| (format!("{name}/index.html"), folder.unzip(&format!("{name}.zip")));
    folder.assert_same(&names.iter().map(pair).collect::<Vec<_>>());
}

#[test]
fn sprite_sheets_in_the_packed_text_have_the_same_pixels_in_both_browsers() {
    let folder = Folder::of(&[]);
    let images = [
        ("narrow", sprites(125, 30, 6, &[HIDDEN], None)),
        ("opaque", sprites(40, 50, 5, &[], None)),
        ("wide", sprites(126, 30, 6, &[HIDDEN], None)),
        ("glass", sprites(70, 40, 59, &[HIDDEN, [255, 131, 7, 1], [77, 3, 250, 128], [201, 202, 203, 254]], None)),
        ("colourful", sprites(70, 20, 63, &[HIDDEN], None)),
        ("gamma", sprites(60, 30, 5, &[], Some(1.0))),
    ];
    images.iter().for_each(|(name, file)| folder.write(&format!("game/{name}.png"), file));
    let mut urls: Vec<String> = images.iter().map(|(name, _)| format!("'{name}.png'")).collect();
    urls.push(format!("'data:image/png;base64,{}'", BASE64_STANDARD.encode(sprites(48, 40, 4, &[HIDDEN], None))));
    let each = "const image = new Image(); image.src = url; show(await load(image))";
    write_game(&folder, "game", &format!("{IN_2D} for (const url of [{}]) {{ {each} }}", urls.join(",")));

    let (text, _) = build(&folder, "game");
    // One has too many colours, and one has a gamma of its own.
    assert_eq!(text.matches("data:,GIF").count() + text.matches("data:,%89PNG").count(), 5);
    assert!(text.contains("data:,GIF") && text.contains("data:,%89PNG") && !text.contains("%09%63%09"));
    assert_same(&folder, &["game"]);
    let report = folder.smidge("check game --effort fast --steps 0 --seconds 1 --timeout 120 --json", 0).json();
    for (index, name) in ["chromium", "firefox"].into_iter().enumerate() {
        let played = &report["browsers"][index];
        assert_eq!((&played["browser"], &played["comparison"]), (&name.into(), &"same".into()), "{report}");
    }
}

#[test]
fn the_colours_under_transparent_pixels_stay_where_webgl_may_see_them() {
    let uploads = [
        ("plain", "gl.texImage2D"),
        ("bound", "gl.texImage2D.bind(gl)"),
        ("pieced", "gl['texImage' + gl.drawingBufferWidth / 150 + 'D']"),
        ("by-prototype", "const { texImage2D: send } = WebGLRenderingContext.prototype; send.bind(gl)"),
    ];
    let folder = Folder::of(&[]);
    for (name, upload) in uploads {
        folder.write(&format!("{name}/art.png"), sprites(60, 40, 3, &[HIDDEN], None));
        let show = IN_WEBGL.replace("UPLOAD", upload);
        write_game(
            &folder,
            name,
            &format!("{show} const image = new Image(); image.src = 'art.png'; show(await load(image))"),
        );
        let (text, files) = build(&folder, name);
        assert!(name != "plain" || text.contains("%09%63%09") && files.is_empty(), "{name}: {files:?}");
    }
    assert_same(&folder, &uploads.map(|(name, _)| name));
}

#[test]
fn images_behind_a_joined_path_are_inlined_only_if_every_path_is_known_and_unseen() {
    let cases = [
        ("sum", "image.src = 'art/level' + n + '.png'", "", true),
        ("template", "image['src'] = `./art/${n > 1 ? 'level2' : 'level1'}.png`", "", true),
        (
            "reused",
            "let it = { src: 1 }\nit = new Image()\nit.src = `art/level${n}.png`; image = it; it = { depth: 2 }; console.log(it.depth)",
            "",
            true,
        ),
        (
            "hashed",
            "const gl = new OffscreenCanvas(1, 1).getContext('webgl'); for (const key in gl) gl[key[0] + key[6]] = gl[key]; \
            image.src = `art/level${n}.png`",
            "",
            true,
        ),
        ("parenthesised", "image = new Image(); (image).src = `art/level${n}.png`", "", true),
        (
            "selected",
            "image.src = `art/level${n}.png`; document.body.append(image); console.log(!document.querySelector('[src$=\"2.png\"]'))",
            "",
            false,
        ),
        ("read-back", "image.src = `art/level${n}.png`; console.log(image.src.slice(-10))", "", false),
        ("passed-on", "console.log((image.src = `art/level${n}.png`).length)", "", false),
        ("any-text", "image.src = `art/${location.hash || 'level' + n}.png`", "", false),
        ("included", "image.src = `art/level${n}.png`", "include = 'art'", false),
        ("disabled", "image.src = `art/level${n}.png`", "disable = ['assets']", false),
    ];
    let folder = Folder::of(&[]);
    for (name, code, settings, is_inlined) in cases {
        (1..=2).for_each(|n| folder.write(&format!("{name}/art/level{n}.png"), sprites(30 + n, 20, 3, &[], None)));
        folder.write(&format!("{name}/smidge.toml"), settings);
        let each = format!("let image = new Image(); {code}; show(await load(image))");
        write_game(&folder, name, &format!("{IN_2D} for (let n = 1; n < 3; n++) {{ {each} }}"));
        let kept: &[&str] = if is_inlined { &[] } else { &["art/level1.png", "art/level2.png"] };
        assert_eq!(build(&folder, name).1, kept, "{name}");
    }
    assert_same(&folder, &cases.map(|(name, ..)| name));
}

#[test]
fn an_embedded_image_stays_as_it_is_where_its_text_or_bytes_are_read() {
    let url = format!("data:image/png;base64,{}", BASE64_STANDARD.encode(sprites(48, 40, 4, &[HIDDEN], None)));
    let cases = [
        ("length", "image.src = url; console.log(url.charCodeAt(history.length + 90))"),
        ("read-back", "image.src = url; console.log(image.src.slice(0, 20))"),
        ("type", "console.log((await (await fetch(url)).blob()).type)"),
        ("bytes", "console.log((await (await fetch(url)).arrayBuffer()).byteLength)"),
    ];
    let folder = Folder::of(&[]);
    for (name, code) in cases {
        write_game(&folder, name, &format!("const url = '{url}', image = new Image(); {code}"));
        assert!(build(&folder, name).0.contains(&url), "{name}");
    }
}

#[test]
fn a_binary_file_in_the_packed_text_has_the_same_bytes() {
    let folder = Folder::of(&[]);
    let records = numbers(5).take(400).flat_map(|it| [0, [35, 37, 200][it as usize % 3], (it >> 12) as u8, 255, 32]);
    folder.write("game/map.bin", records.collect::<Vec<u8>>());
    write_game(&folder, "game", "console.log(new Uint8Array(await (await fetch('map.bin')).arrayBuffer()).join())");
    let (text, files) = build(&folder, "game");
    assert!(files.is_empty() && text.contains("%ff%20%00"), "{files:?}");
    assert_same(&folder, &["game"]);
}

#[test]
fn an_inlined_text_of_no_known_kind_is_still_read_as_utf8() {
    let folder = Folder::of(&[]);
    folder.write("game/map.lvl", ["█▓░\n".repeat(40).as_bytes(), b"\xff"].concat());
    let code = "const request = new XMLHttpRequest(); request.open('GET', 'map.lvl'); request.send(); \
        await new Promise((done) => request.onload = done); console.log(request.responseText)";
    write_game(&folder, "game", code);
    assert!(build(&folder, "game").1.is_empty());
    assert_same(&folder, &["game"]);
}

#[test]
fn a_png_keeps_its_bytes_where_a_request_reads_them() {
    let cases = [
        ("bytes", "console.log(new Uint8Array(await (await fetch('art1.png')).arrayBuffer()).join())"),
        ("computed", "console.log((await (await fetch(`art${history.length && 1}.png`)).text()).length)"),
        (
            "type",
            "const get = (url) => fetch(new Request(url)); console.log((await (await get('art1.png')).blob()).type)",
        ),
        (
            "worker",
            "const worker = new Worker('parse.js'); console.log((await new Promise((done) => worker.onmessage = done)).data)",
        ),
        (
            "stream",
            "let size = 0; for await (const part of (await fetch('art1.png')).body) size += part.length; console.log(size)",
        ),
        ("bare", "console.log((await (await fetch('art')).arrayBuffer()).byteLength)"),
        (
            "decoder",
            "console.log((await new ImageDecoder({ data: (await fetch('art1.png')).body, type: 'image/png' }).decode()).image.codedWidth)",
        ),
        ("decoded", "show(await createImageBitmap(await (await fetch('art1.png')).blob()))"),
    ];
    let folder = Folder::of(&[]);
    for (name, code) in cases {
        folder.write(&format!("{name}/art1.png"), sprites(48, 40, 4, &[HIDDEN], None));
        folder.write(&format!("{name}/art"), sprites(48, 40, 4, &[HIDDEN], None));
        folder.write(
            &format!("{name}/parse.js"),
            "fetch('art1.png').then((reply) => reply.arrayBuffer()).then((bytes) => postMessage(bytes.byteLength))",
        );
        write_game(&folder, name, &format!("{IN_2D} {code}"));
        assert_eq!(build(&folder, name).1.is_empty(), name == "decoded", "{name}");
    }
    assert_same(&folder, &cases.map(|(name, _)| name));
}

#[test]
fn the_colours_under_transparent_pixels_stay_where_a_bitmap_may_blend_them_in() {
    let folder = Folder::of(&[]);
    folder.write("game/art.png", sprites(60, 40, 3, &[HIDDEN], None));
    let options = "{ premultiplyAlpha: 'none', resizeWidth: 200, resizeHeight: 50 }";
    let code = format!(
        "const image = new Image(); image.src = 'art.png'; show(await createImageBitmap(await load(image), {options}))"
    );
    write_game(&folder, "game", &format!("{IN_2D} {code}"));
    build(&folder, "game");
    assert_same(&folder, &["game"]);
}
