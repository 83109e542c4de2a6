//! `smidge dev`, through its server and through a browser.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::support::{Folder, SMIDGE};

const PATIENCE: Duration = Duration::from_secs(240);
const PAGE: &str = "<!-- Moths -->\n<!DOCTYPE html>\n<p>Moths</p><script type=module src=main.ts></script>";

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

struct Dev {
    _server: Running,
    address: String,
    folder: Folder,
}

impl Dev {
    /// The project is the folder `game`, so that files can lie outside it.
    fn start(files: &[(&str, &str)]) -> Self {
        let folder = Folder::of(&[]);
        files.iter().for_each(|(name, text)| folder.write(&format!("game/{name}"), text));
        let mut command = folder.command("dev --port 0");
        command.current_dir(folder.path("game")).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut server = Running(command.spawn().unwrap());
        let line = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let address = line.strip_prefix("serving http://").unwrap().trim_end_matches('/').to_owned();
        assert!(address.starts_with("127.0.0.1:"));
        Self { _server: server, address, folder }
    }

    /// As many editors do: beside the file, then renamed.
    fn save(&self, name: &str, text: &str) {
        let path = self.folder.path("game").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path.with_extension("saving"), text).unwrap();
        fs::rename(path.with_extension("saving"), path).unwrap();
    }

    fn respond(&self, path: &str, headers: &str) -> String {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        write!(stream, "GET {path} HTTP/1.1\r\n{headers}\r\nConnection: close\r\n\r\n").unwrap();
        let mut response = Vec::new();
        stream.read_to_end(&mut response).unwrap();
        String::from_utf8_lossy(&response).into_owned()
    }

    fn get_as(&self, host: &str, path: &str) -> (u16, String) {
        let response = self.respond(path, &format!("Host: {host}"));
        (response[9..12].parse().unwrap(), response.split_once("\r\n\r\n").unwrap().1.to_owned())
    }

    fn get(&self, path: &str) -> (u16, String) {
        self.get_as(&self.address, path)
    }

    #[track_caller]
    fn status_when(&self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        let (start, mut status) = (Instant::now(), Value::Null);
        loop {
            status =
                serde_json::from_str(&self.get(&format!("/.smidge/status?seen={}", status["revision"])).1).unwrap();
            if is_wanted(&status) {
                return status;
            }
            assert!(start.elapsed() < PATIENCE, "stuck at {status}");
        }
    }

    /// The URL of the page's last script.
    fn script_url(&self) -> String {
        let page = self.get("/").1;
        let url = page.rsplit("src=").next().unwrap().trim_start_matches('"').split(['"', '>', ' ']).next().unwrap();
        format!("/{}", url.trim_start_matches('/'))
    }

    #[track_caller]
    fn wait_for_error(&self, words: &str) {
        self.status_when(|status| status["error"].as_str().is_some_and(|it| it.contains(words)));
    }

    fn wait_for_script(&self, words: &str) {
        self.status_when(|status| status["error"].is_null() && self.get(&self.script_url()).1.contains(words));
    }
}

fn has_final_size(status: &Value) -> bool {
    status["stale"] == false && status["size"]["fast"] == false
}

#[test]
fn serves_the_inputs_with_source_maps_and_nothing_else() {
    let source = "const count: number = 13;\nconsole.log(count);";
    let dev = Dev::start(&[
        ("index.html", PAGE),
        ("main.ts", source),
        ("notes.txt", "private"),
        ("../outside.txt", "private"),
    ]);
    let page = dev.get("/").1;
    assert!(page.find("<!DOCTYPE html>").unwrap() < page.find("client.js").unwrap(), "{page}");
    let script = dev.get(&dev.script_url()).1;
    assert!(script.contains("console.log") && !script.contains(": number") && script.contains("sourceMappingURL="));
    let map: Value = serde_json::from_str(&dev.get(&format!("{}.map", dev.script_url())).1).unwrap();
    assert_eq!(map["sourcesContent"][0], source);
    for path in ["/notes.txt", "/../outside.txt", "/%2e%2e/outside.txt", "/..%5coutside.txt", "/%ff"] {
        assert_eq!(dev.get(path).0, 404, "{path}");
    }
    assert_eq!(dev.get_as("rebound.invalid", "/").0, 403);
    assert_eq!(dev.get_as("localhost:80", "/").0, 200);
}

#[test]
fn files_are_served_as_a_web_server_would_and_a_new_env_file_counts() {
    let page =
        format!("<?xml version=\"1.0\"?>{PAGE}").replace("<p>", "<a href=help.html></a><audio src=a.wav></audio><p>");
    let dev =
        Dev::start(&[("index.html", &page), ("main.ts", "alert(import.meta.env.VITE_A)"), ("a.wav", "0123456789")]);
    let page = dev.get("/").1;
    assert!(page.find("<!DOCTYPE html>").unwrap() < page.find("client.js").unwrap(), "{page}");
    for (range, status, body) in
        [("2-4", "206", "234"), ("7-", "206", "789"), ("8-99", "206", "89"), ("10-", "200", "0123456789")]
    {
        let response = dev.respond("/a.wav", &format!("Host: localhost\r\nRange: bytes={range}"));
        assert!(response[9..].starts_with(status) && response.ends_with(&format!("\r\n{body}")), "{response}");
    }
    dev.folder.write("game/help.html", b"<meta charset=iso-8859-1>caf\xe9");
    dev.status_when(|_| dev.get("/help.html").0 == 200);
    assert!(dev.respond("/help.html", "Host: localhost").contains("content-type: text/html\r\n"));
    dev.folder.write("game/.env", "VITE_A=lantern");
    dev.wait_for_script("lantern");
}

#[test]
fn the_size_is_that_of_the_build_and_follows_saves() {
    let dev = Dev::start(&[("index.html", PAGE), ("main.ts", "import '../shared.js'"), ("../shared.js", "alert(1)")]);
    let before = dev.status_when(has_final_size);
    dev.save("../shared.js", "alert('A moth circles the lantern thirteen times')");
    let after = dev.status_when(|status| status["page"] != before["page"] && has_final_size(status));

    let bytes = dev.folder.smidge("build game --json", 0).json()["bytes"].as_i64().unwrap();
    assert_eq!(after["size"]["bytes"], bytes);
    assert_eq!(after["size"]["change"], bytes - before["size"]["bytes"].as_i64().unwrap());

    dev.save("notes.txt", "not an input");
    std::thread::sleep(Duration::from_millis(500));
    assert_eq!(dev.status_when(|_| true)["page"], after["page"]);
}

#[test]
fn errors_do_not_end_the_server() {
    let dev = Dev::start(&[("index.html", PAGE), ("main.ts", "import './levels/first.js'")]);
    dev.wait_for_error("levels/first.js");
    assert!(dev.get("/").1.contains("client.js"));
    dev.save("levels/first.js", "alert('found')");
    dev.wait_for_script("found");
    dev.save("smidge.toml", "bugdet = 1");
    dev.wait_for_error("bugdet");
    dev.save("smidge.toml", "budget = 100");
    dev.status_when(|status| status["error"].is_null() && status["size"]["budget"] == 100);
}

#[test]
fn before_runs_on_saves_but_not_on_its_own_output() {
    let before =
        "const fs = require('fs'); fs.appendFileSync('runs.txt', '.'); fs.copyFileSync('level.txt', 'main.ts')";
    let settings = "before = 'node before.cjs'";
    let dev = Dev::start(&[
        ("index.html", PAGE),
        ("smidge.toml", settings),
        ("before.cjs", before),
        ("level.txt", "alert('one')"),
    ]);
    dev.wait_for_script("one");
    dev.save("level.txt", "alert('two')");
    dev.wait_for_script("two");
    std::thread::sleep(Duration::from_millis(1500));
    assert!(dev.folder.text("game/runs.txt").len() <= 4);
}

#[test]
fn saves_during_before_are_not_lost() {
    // Each run reads the level, and then holds until the test has saved the next one.
    let before = "const fs = require('fs'), level = fs.readFileSync('level.txt', 'utf8');
        fs.writeFileSync('../read', level);
        while (level.includes('hold') && fs.readFileSync('level.txt', 'utf8') == level) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
        if (level.includes('fail')) process.exit(1);
        fs.writeFileSync('main.ts', `alert('${level}')`)";
    let settings = "before = 'node before.cjs'";
    let dev =
        Dev::start(&[("index.html", PAGE), ("smidge.toml", settings), ("before.cjs", before), ("level.txt", "one")]);
    dev.wait_for_script("one");
    for level in ["hold", "hold again", "hold and fail"] {
        dev.save("level.txt", level);
        let start = Instant::now();
        while dev.folder.text("read") != level {
            assert!(start.elapsed() < PATIENCE, "no run has read {level}");
            std::thread::sleep(Duration::from_millis(10));
        }
    }
    dev.save("level.txt", "last");
    dev.wait_for_script("last");
}

#[test]
fn a_failed_before_shows_its_output_and_is_mended_outside_the_project() {
    let dev = Dev::start(&[
        ("index.html", PAGE),
        ("smidge.toml", "before = 'node ../tool.cjs'"),
        ("../tool.cjs", "console.log('level 1 is fine'); console.error('level 2 has no exit'); process.exit(1)"),
    ]);
    let error = dev.status_when(|status| status["error"].is_string())["error"].to_string();
    assert!(error.contains("level 1 is fine\\nlevel 2 has no exit"), "{error}");
    dev.save("../tool.cjs", "require('fs').writeFileSync('main.ts', 'alert(`mended`)')");
    dev.wait_for_script("mended");
}

#[test]
fn an_error_outside_the_project_clears_when_it_is_mended() {
    let dev = Dev::start(&[("index.html", PAGE), ("main.ts", "import { wing } from '../lib/moth.js'; alert(wing)")]);
    for (error, mended) in [
        ("no such file", "export const wing = ;"),
        ("moth.js:1:", "export const leg = 1"),
        ("main.ts:1:", "export const wing = 'mended'"),
    ] {
        dev.wait_for_error(error);
        dev.save("../lib/moth.js", mended);
    }
    dev.wait_for_script("mended");
}

#[test]
fn a_shaders_error_covers_full_screen_and_dialogs_and_a_pushed_address_reloads() {
    let code = "const gl = document.querySelector('canvas').getContext('webgl');
        gl.shaderSource(gl.createShader(gl.VERTEX_SHADER), `
          void main() {
            gl_Position = vec4(1.0);
          }`);";
    let page = "<!doctype html><canvas></canvas><dialog>Paused</dialog><script src=main.js></script>";
    let folder = Folder::of(&[("index.html", page), ("main.js", code)]);
    folder.drive("dev/page.mjs", &[SMIDGE]);
}

#[test]
fn a_busy_port_is_an_error() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port();
    assert!(Folder::of(&[]).smidge(&format!("dev --port {port}"), 2).stderr.contains("choose another with --port"));
}

#[test]
fn the_page_reloads_and_shows_the_badge_and_errors_as_text() {
    // The game tells the test what the page shows, in the URLs of requests.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let game = |name: &str| {
        format!(
            "setInterval(() => {{
                const shown = document.querySelector('smidge-dev')?.shadowRoot.querySelector('div:not([hidden])').textContent;
                fetch('http://{}/' + encodeURIComponent('{name} ' + document.compatMode + ' ' + shown), {{ mode: 'no-cors' }});
            }}, 100);",
            listener.local_addr().unwrap()
        )
    };
    let dev = Dev::start(&[("index.html", PAGE), ("main.ts", &game("first"))]);
    let mut browser = Command::new(smidge_check::Engine::Chromium.find().expect("Chromium is installed"));
    browser.args(["--headless", "--no-sandbox", "--remote-debugging-port=0", "--disable-background-networking"]);
    browser.args(["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]);
    browser.arg(format!("--user-data-dir={}", dev.folder.path("profile").display()));
    browser.env("TMPDIR", dev.folder.path("")).arg(format!("http://{}/", dev.address)).stderr(Stdio::null());
    let _browser = Running(browser.spawn().unwrap());

    let (report, reports) = std::sync::mpsc::channel();
    let requests = listener.try_clone().unwrap();
    std::thread::spawn(move || {
        for mut stream in requests.incoming().flatten() {
            stream.set_read_timeout(Some(Duration::from_secs(1))).unwrap();
            let line = BufReader::new(&stream).lines().next().and_then(Result::ok).unwrap_or_default();
            let _ = stream.write_all(b"HTTP/1.1 204 No Content\r\nConnection: close\r\n\r\n");
            let _ = report.send(percent_encoding::percent_decode_str(&line).decode_utf8_lossy().into_owned());
        }
    });
    let wait_for = |words: &[&str]| {
        let start = Instant::now();
        loop {
            let shown = reports.recv_timeout(PATIENCE).unwrap();
            if words.iter().all(|word| shown.contains(word)) {
                break;
            }
            assert!(start.elapsed() < PATIENCE, "no {words:?} in {shown}");
        }
    };
    wait_for(&["first CSS1Compat", " B · ", " left"]);
    dev.save("main.ts", "let broken = '<b>bold</b>' +;");
    wait_for(&["first", "The build failed", "main.ts:1:", "<b>bold</b>"]);
    dev.save("main.ts", &game("second and longer"));
    wait_for(&["second", " B · +", " left"]);
}

#[test]
fn a_js1k_entry_is_served_in_the_shim_and_sized_as_a_script() {
    let dev = Dev::start(&[
        ("smidge.toml", "target = \"js1k\""),
        ("main.ts", "const side: number = 9; c.fillRect(0, 0, side, side)"),
    ]);
    let size = &dev.status_when(has_final_size)["size"];
    assert_eq!(
        (size["bytes"].as_u64(), size["budget"].as_u64()),
        (Some("c.fillRect(0,0,9,9)".len() as u64), Some(1024))
    );
    assert!(dev.get("/").1.contains("getContext('2d')") && dev.get(&dev.script_url()).1.contains("fillRect"));
}

#[test]
fn a_cart_is_written_on_every_save_and_outlives_errors() {
    let main = "pico-8 cartridge\nversion 42\n__lua__\n#include a.bits\n#include lib/b.lua\n";
    let dev = Dev::start(&[
        ("a.p8", main),
        ("a.bits", "data heights: list of u8 from 'heights.csv'"),
        ("heights.csv", "1,2,3"),
        ("lib/b.lua", "print(heights[2]..'first')"),
    ]);
    let written = || fs::read_to_string(dev.folder.path("game/dist/a.p8")).unwrap_or_default();
    let page_with = |words: &str| {
        let is_final = |page: String| page.contains("\"fast\":false") && (page + &written()).contains(words);
        dev.status_when(|status| status["error"].is_null() && status["stale"] == false && is_final(dev.get("/").1));
        let page = dev.get("/").1;
        let data = page.split("application/json\">").nth(1).unwrap().split("</script>").next().unwrap();
        serde_json::from_str::<Value>(data).unwrap()
    };
    let first = page_with("first");
    assert!(first["counts"].as_array().unwrap().len() == 3 && first["counts"][0]["change"].is_null(), "{first}");
    assert!(dev.folder.path("game/dist/a.p8.png").exists());

    dev.save("lib/b.lua", "print(heights[2]..'second') sfx(rnd(4))");
    let second = page_with("second");
    let tokens = |page: &Value| page["counts"][0]["used"].as_i64().unwrap();
    assert!(tokens(&second) > tokens(&first) && second["counts"][0]["change"] == tokens(&second) - tokens(&first));

    dev.save("lib/b.lua", "\nif x y=2");
    dev.wait_for_error("b.lua:2:6: syntax error");
    dev.save("lib/b.lua", "#include gone.lua");
    dev.wait_for_error("cannot find gone.lua");
    assert!(written().contains("second"));
    dev.save("lib/b.lua", "-- moths\nprint(heights[2]) boss.health='</script>'");
    let warning = page_with("run-time error")["warnings"][0].to_string();
    assert!(warning.contains("b.lua:2:") && warning.contains("</script>"), "{warning}");

    dev.save("smidge.toml", "lua = 'as-written'");
    page_with("print(heights[2]) boss.health=");
    let before = written();
    dev.save("heights.csv", "9,8,7,6");
    dev.status_when(|status| status["stale"] == false && written() != before);
}
