//! The files that are built in.

#[derive(rust_embed::Embed)]
#[folder = "assets"]
pub struct Assets;
