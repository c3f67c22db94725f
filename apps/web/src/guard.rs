//! Who may use the server.
//!
//! Another site's page can make a browser send requests here, and can point a name of its own at this address. So a
//! request must name this server by an address or a known name, and come from one of its pages or from none.

use std::net::{IpAddr, SocketAddr};

use axum::http::uri::Authority;
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum_extra::extract::cookie::{Cookie, CookieJar, SameSite};
use subtle::ConstantTimeEq;

use crate::problem::{Answer, Problem};

const TOKEN_BYTES: usize = 16;

/// The hosts and the token that a server accepts.
pub struct Guard {
    is_loopback: bool,
    names: Vec<String>,
    token: Option<String>,
    /// Cookies do not tell ports apart.
    cookie: String,
}

impl Guard {
    /// For a server on this address, which also has these `names`. Off loopback it makes up a token if it is given none.
    pub fn new(address: SocketAddr, names: Vec<String>, token: Option<String>) -> std::io::Result<Self> {
        let (is_loopback, mut bytes) = (address.ip().is_loopback(), [0; TOKEN_BYTES]);
        getrandom::fill(&mut bytes).map_err(|error| std::io::Error::other(error.to_string()))?;
        // A name of its own means that a proxy brings in other machines.
        let is_private = is_loopback && names.is_empty();
        let token = token.or((!is_private).then(|| format!("{:032x}", u128::from_le_bytes(bytes))));
        Ok(Self { is_loopback, names, token, cookie: format!("plywood{}", address.port()) })
    }

    /// What a first visit must bring as `?token=`.
    pub fn token(&self) -> Option<&str> {
        self.token.as_deref()
    }

    /// Gives the cookie to set, if the token came in the address.
    pub(crate) fn admit(&self, method: &Method, uri: &Uri, headers: &HeaderMap) -> Answer<Option<Cookie<'static>>> {
        let text = |name: &str| headers.get(name).map(|value| value.to_str().unwrap_or("?"));
        let refuse = |reason: &str| Err(Problem(StatusCode::FORBIDDEN, reason.to_owned()));
        let Some(host) = text("host").filter(|host| self.is_called(host)) else {
            return refuse("this server does not have that name: use its address, or start it with --host");
        };
        let is_foreign = text("origin").is_some_and(|origin| origin.split_once("://").is_none_or(|it| it.1 != host));
        let is_visit =
            *method == Method::GET && text("sec-fetch-dest") == Some("document") && !uri.path().starts_with("/api/");
        if is_foreign
            || (text("sec-fetch-site").is_some_and(|site| !["same-origin", "none"].contains(&site)) && !is_visit)
        {
            return refuse("requests from other sites are refused");
        }
        let Some(token) = &self.token else { return Ok(None) };
        let fits = |given: &str| bool::from(given.as_bytes().ct_eq(token.as_bytes()));
        if uri.query().and_then(|query| query.strip_prefix("token=")).is_some_and(fits) {
            let cookie = Cookie::build((self.cookie.clone(), token.clone())).path("/").http_only(true);
            return Ok(Some(cookie.same_site(SameSite::Lax).build()));
        }
        let has_cookie = CookieJar::from_headers(headers).get(&self.cookie).is_some_and(|cookie| fits(cookie.value()));
        if has_cookie || text("authorization").and_then(|it| it.strip_prefix("Bearer ")).is_some_and(fits) {
            return Ok(None);
        }
        Err(Problem(
            StatusCode::UNAUTHORIZED,
            "this server needs its token: open the address that it printed".to_owned(),
        ))
    }

    fn is_called(&self, host: &str) -> bool {
        let Ok(authority) = host.parse::<Authority>() else { return false };
        match authority.host().trim_matches(['[', ']']).parse::<IpAddr>() {
            _ if host.contains('@') => false,
            _ if self.names.iter().any(|name| name.eq_ignore_ascii_case(authority.host())) => true,
            Ok(address) => address.is_loopback() || !self.is_loopback,
            Err(_) => authority.host().eq_ignore_ascii_case("localhost"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn off_loopback_a_token_is_made_up_and_needed() {
        let guard = Guard::new("0.0.0.0:80".parse().unwrap(), Vec::new(), None).unwrap();
        let status = |host: &str, uri: &str| {
            let headers = HeaderMap::from_iter([(axum::http::header::HOST, host.parse().unwrap())]);
            guard.admit(&Method::GET, &uri.parse().unwrap(), &headers).err().map(|problem| problem.0.as_u16())
        };
        let right = format!("/?token={}", guard.token().unwrap());
        let statuses = [status("192.0.2.1", "/"), status("192.0.2.1", "/?token="), status("other.example", &right)];
        assert_eq!((statuses, status("192.0.2.1", &right)), ([Some(401), Some(401), Some(403)], None));
    }
}
