//! Where browsers are installed.

use std::env;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::Engine;

impl Engine {
    pub const ALL: [Engine; 2] = [Engine::Chromium, Engine::Firefox];

    /// The environment variable that names this browser's program.
    pub fn variable(self) -> &'static str {
        match self {
            Engine::Chromium => "SMIDGE_CHROMIUM",
            Engine::Firefox => "SMIDGE_FIREFOX",
        }
    }

    /// The program that [`Engine::variable`] names, whether or not it exists; else the first one on `PATH` or in
    /// its usual place.
    pub fn find(self) -> Option<PathBuf> {
        if let Some(setting) = env::var_os(self.variable()).filter(|value| !value.is_empty()) {
            return Some(setting.into());
        }
        let (commands, on_macos, on_windows): (&[&str], &[&str], &[&str]) = match self {
            Engine::Chromium => (
                &["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge"],
                &[
                    "Google Chrome.app/Contents/MacOS/Google Chrome",
                    "Chromium.app/Contents/MacOS/Chromium",
                    "Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
                ],
                &[
                    r"Google\Chrome\Application\chrome.exe",
                    r"Chromium\Application\chrome.exe",
                    r"Microsoft\Edge\Application\msedge.exe",
                ],
            ),
            Engine::Firefox => (
                &["firefox", "firefox-esr"],
                &["Firefox.app/Contents/MacOS/firefox", "Firefox Developer Edition.app/Contents/MacOS/firefox"],
                &[r"Mozilla Firefox\firefox.exe", r"Firefox Developer Edition\firefox.exe"],
            ),
        };
        let (places, folders): (_, Vec<PathBuf>) = if cfg!(windows) {
            let variables = ["ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA"];
            (on_windows, variables.iter().filter_map(env::var_os).map(PathBuf::from).collect())
        } else {
            let homes = [Some(PathBuf::from("/")), env::home_dir()];
            (on_macos, homes.into_iter().flatten().map(|home| home.join("Applications")).collect())
        };
        let mut usual = places.iter().flat_map(|place| folders.iter().map(move |folder| folder.join(place)));
        let on_path = commands.iter().find_map(|command| which::which(command).ok());
        on_path.or_else(|| usual.find(|path| path.is_file())).or_else(|| self.find_flatpak())
    }

    fn find_flatpak(self) -> Option<PathBuf> {
        let names: &[&str] = match self {
            Engine::Chromium => &["org.chromium.Chromium", "com.google.Chrome", "com.microsoft.Edge"],
            Engine::Firefox => &["org.mozilla.firefox"],
        };
        let tops = [env::home_dir().map(|home| home.join(".local/share")), Some("/var/lib".into())];
        let folders = tops.into_iter().flatten().map(|top| top.join(FLATPAK_PROGRAMS));
        folders.flat_map(|folder| names.iter().map(move |name| folder.join(name))).find(|path| path.is_file())
    }
}

const FLATPAK_PROGRAMS: &str = "flatpak/exports/bin";

/// A snap or a flatpak has a `/tmp` of its own. This is a folder below the home folder that it shares with us.
pub fn own_folder(program: &Path) -> Option<PathBuf> {
    let program = which::which(program).ok()?;
    let (folder, name) = (program.parent()?, program.file_name()?.to_str()?);
    if folder.ends_with(FLATPAK_PROGRAMS) {
        return Some(format!(".var/app/{name}/cache").into());
    }
    if folder.ends_with("snap/bin") {
        return Some(format!("snap/{name}/common").into());
    }
    // Ubuntu's `/usr/bin/firefox` and `/usr/bin/chromium-browser` are scripts that start the snap.
    let mut script = String::new();
    File::open(&program).ok()?.take(16 << 10).read_to_string(&mut script).ok()?;
    let name = script.lines().find_map(|line| line.trim().strip_prefix("exec /snap/bin/"))?.split(' ').next()?;
    Some(format!("snap/{name}/common").into())
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn a_confined_browser_gets_a_folder_that_it_can_reach() {
        let top = tempfile::tempdir().unwrap();
        for (name, script, wanted) in [
            ("snap/bin/chromium", "", Some("snap/chromium/common")),
            ("usr/bin/firefox", "#!/bin/sh\nexec /snap/bin/firefox \"$@\"", Some("snap/firefox/common")),
            ("flatpak/exports/bin/org.mozilla.firefox", "", Some(".var/app/org.mozilla.firefox/cache")),
            ("usr/bin/chromium", "#!/bin/sh\n# not /snap/bin/chromium\nexec /usr/lib/chromium/chromium", None),
        ] {
            let program = top.path().join(name);
            fs::create_dir_all(program.parent().unwrap()).unwrap();
            fs::write(&program, script).unwrap();
            fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
            assert_eq!(own_folder(&program), wanted.map(PathBuf::from), "{name}");
        }
    }
}
