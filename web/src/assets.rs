//! The files that are built in.

macro_rules! assets {
    ($($name:literal),*) => {
        &[$(($name, include_str!(concat!("../assets/", $name)))),*]
    };
}

const ASSETS: &[(&str, &str)] = assets![
    "index.html",
    "style.css",
    "icon.svg",
    "main.js",
    "dom.js",
    "board.js",
    "games.js",
    "jobs.js",
    "setup.js",
    "viewer.js",
    "analyse.js",
    "analysis.js",
    "cluster.js",
    "scaling.js",
    "rules.js",
    "play.js",
    "match.js"
];

/// A file's media type and text.
pub fn find(name: &str) -> Option<(&'static str, &'static str)> {
    let (name, text) = ASSETS.iter().find(|asset| asset.0 == name)?;
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    Some((kind, text))
}
