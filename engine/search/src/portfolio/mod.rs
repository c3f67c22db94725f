//! A general game is searched by whichever algorithm suits it: alpha-beta or proof numbers for one role against the
//! others (paranoid search, after Sturtevant and Korf), max-n, or a search for the best goal of the only role.

mod algorithm;
mod choice;
mod paranoid;
mod root;
mod solitaire;

pub(crate) use algorithm::two_player_search;
pub(crate) use choice::Preference;
