//! A cluster's own certificates.
//!
//! Hosts are not known when they are made, so every machine shows the same name, and what counts is that the cluster's
//! authority signed it. A user's own certificate has their name instead, and is good only for a client.

use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use rcgen::{
    BasicConstraints, CertificateParams, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer, KeyPair, KeyUsagePurpose,
    SanType,
};
use tonic::transport::{Certificate, CertificateDer, ClientTlsConfig, Identity, ServerTlsConfig};

pub(crate) const CONNECT_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(5);
/// The name in every certificate.
const NAME: &str = "plywood.cluster";
/// A user's certificate has this and their name as a URI.
const USER_PREFIX: &str = "urn:plywood:user:";
const LONGEST_USER_NAME: usize = 64;
const LARGEST_FILE: u64 = 1 << 20;

/// What a machine or a client needs to take part: its certificate, its key, and the authority's certificate.
pub struct Credentials {
    identity: Identity,
    authority: Certificate,
}

/// What a certificate can call a user.
#[derive(Clone, Debug)]
pub struct UserName(String);

impl std::str::FromStr for UserName {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let is_plain = text.chars().all(|symbol| symbol.is_ascii_alphanumeric() || "._-@".contains(symbol));
        if is_plain && text.len() <= LONGEST_USER_NAME && text.starts_with(char::is_alphanumeric) {
            return Ok(Self(text.to_owned()));
        }
        Err(format!("give up to {LONGEST_USER_NAME} letters, digits and `._-@`, starting with a letter or a digit"))
    }
}

impl AsRef<str> for UserName {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

/// Credentials could not be made or read. It never quotes the file.
#[derive(Debug, thiserror::Error)]
#[error("cannot use the credentials in {}: {cause}", path.display())]
pub struct CredentialsError {
    path: PathBuf,
    cause: io::Error,
}

impl std::fmt::Debug for Credentials {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Credentials")
    }
}

impl Credentials {
    /// The file that every machine gets.
    pub const FILE: &str = "credentials.pem";
    /// The authority's key. Only adding a user needs it, so it stays where it was made.
    pub const AUTHORITY_FILE: &str = "authority.pem";

    /// Makes a new authority and credentials in a folder. It overwrites nothing.
    pub fn create(folder: &Path) -> Result<(), CredentialsError> {
        let write = || {
            let (authority, credentials) = generate().map_err(io::Error::other)?;
            write_privately(&folder.join(Self::AUTHORITY_FILE), &authority)?;
            write_privately(&folder.join(Self::FILE), &credentials)
        };
        write().map_err(|cause| CredentialsError { path: folder.to_owned(), cause })
    }

    /// Makes credentials for a user in `folder`, signed by the authority in `authority_folder`. It overwrites nothing.
    pub fn create_for(user: &UserName, authority_folder: &Path, folder: &Path) -> Result<(), CredentialsError> {
        let path = authority_folder.join(Self::AUTHORITY_FILE);
        let signed = std::fs::read(&path).and_then(|authority| sign_for(user, &authority).map_err(io::Error::other));
        let (text, target) = (signed.map_err(|cause| CredentialsError { path, cause })?, folder.join(Self::FILE));
        write_privately(&target, &text).map_err(|cause| CredentialsError { path: target, cause })
    }

    /// Reads the file, or the one of the usual name in a folder.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, CredentialsError> {
        let path = path.as_ref();
        let path = if path.is_dir() { path.join(Self::FILE) } else { path.to_owned() };
        Self::read_file(&path).map_err(|cause| CredentialsError { path, cause })
    }

    pub(crate) fn for_client(&self) -> ClientTlsConfig {
        let config = ClientTlsConfig::new().domain_name(NAME).timeout(CONNECT_TIMEOUT);
        config.ca_certificate(self.authority.clone()).identity(self.identity.clone())
    }

    pub(crate) fn for_server(&self) -> ServerTlsConfig {
        ServerTlsConfig::new()
            .timeout(CONNECT_TIMEOUT)
            .client_ca_root(self.authority.clone())
            .identity(self.identity.clone())
    }

    fn read_file(path: &Path) -> io::Result<Self> {
        let (file, mut bytes) = (std::fs::File::open(path)?, Vec::new());
        if file.metadata()?.permissions().mode() & 0o077 != 0 {
            return Err(io::Error::other("other users can read the key: run `chmod 600` on the file"));
        }
        file.take(LARGEST_FILE).read_to_end(&mut bytes)?;
        let unfit = || io::Error::other(format!("it is not the {} that `plywood cluster init` writes", Self::FILE));
        let blocks = pem::parse_many(bytes).map_err(|_| unfit())?;
        let tagged = |tag: &str| blocks.iter().filter(|block| block.tag() == tag).map(pem::encode).collect::<Vec<_>>();
        let (certificates, keys) = (tagged("CERTIFICATE"), tagged("PRIVATE KEY"));
        let ([own, authority], [key]) = (&certificates[..], &keys[..]) else { return Err(unfit()) };
        let credentials = Self { identity: Identity::from_pem(own, key), authority: Certificate::from_pem(authority) };
        tonic::transport::Server::builder().tls_config(credentials.for_server()).map_err(|_| unfit())?;
        Ok(credentials)
    }
}

/// The user that a certificate names, if it names one.
pub(crate) fn user_in(certificate: &CertificateDer<'_>) -> Result<Option<String>, webpki::Error> {
    let certificate = webpki::EndEntityCert::try_from(certificate)?;
    Ok(certificate.valid_uri_names().find_map(|name| name.strip_prefix(USER_PREFIX)).map(str::to_owned))
}

/// Certificates are matched to their authority by its name, so this must never change.
fn authority() -> CertificateParams {
    let mut authority = CertificateParams::default();
    authority.distinguished_name.push(DnType::CommonName, "Plywood cluster authority");
    (authority.is_ca, authority.key_usages) =
        (IsCa::Ca(BasicConstraints::Constrained(0)), vec![KeyUsagePurpose::KeyCertSign]);
    authority
}

fn sign_for(
    UserName(name): &UserName,
    authority_file: &[u8],
) -> Result<String, Box<dyn std::error::Error + Send + Sync>> {
    let blocks = <[_; 2]>::try_from(pem::parse_many(authority_file)?);
    let [certificate, authority_key] = blocks.map_err(|_| "it is not the file that `plywood cluster init` writes")?;
    let issuer = Issuer::new(authority(), KeyPair::from_pem(&pem::encode(&authority_key))?);
    let (mut user, key) = (CertificateParams::default(), KeyPair::generate()?);
    user.distinguished_name.push(DnType::CommonName, name);
    user.subject_alt_names = vec![SanType::URI(format!("{USER_PREFIX}{name}").try_into()?)];
    user.extended_key_usages = vec![ExtendedKeyUsagePurpose::ClientAuth];
    Ok(user.signed_by(&key, &issuer)?.pem() + &key.serialize_pem() + &pem::encode(&certificate))
}

/// The text of the authority's file, and of the credentials.
fn generate() -> Result<(String, String), rcgen::Error> {
    let (authority, authority_key) = (authority(), KeyPair::generate()?);
    let authority_certificate = authority.self_signed(&authority_key)?.pem();
    let authority_file = authority_certificate.clone() + &authority_key.serialize_pem();

    let (mut member, key) = (CertificateParams::new([NAME.to_owned()])?, KeyPair::generate()?);
    member.distinguished_name.push(DnType::CommonName, NAME);
    member.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth, ExtendedKeyUsagePurpose::ClientAuth];
    let certificate = member.signed_by(&key, &Issuer::new(authority, authority_key))?.pem();
    Ok((authority_file, certificate + &key.serialize_pem() + &authority_certificate))
}

/// The file is private from its first moment, and appears whole or not at all.
fn write_privately(path: &Path, text: &str) -> io::Result<()> {
    let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(Path::new(".")))?;
    draft.write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    draft.persist_noclobber(path).map(drop).map_err(|error| match error.error.kind() {
        io::ErrorKind::AlreadyExists => io::Error::other(format!("{} is in the way", path.display())),
        _ => error.error,
    })
}
