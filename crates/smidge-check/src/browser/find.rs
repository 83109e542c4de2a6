//! Where browsers are installed.

use std::env;
use std::path::PathBuf;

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
        commands.iter().find_map(|command| which::which(command).ok()).or_else(|| usual.find(|path| path.is_file()))
    }
}
