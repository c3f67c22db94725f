//! A cluster's own certificates.
//!
//! Hosts are not known when they are made, so every machine shows the same name, and what counts is that the cluster's
//! authority signed it.

use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use rcgen::{
    BasicConstraints, CertificateParams, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer, KeyPair, KeyUsagePurpose,
};
use tonic::transport::{Certificate, ClientTlsConfig, Identity, ServerTlsConfig};

pub(crate) const CONNECT_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(5);
/// The name in every certificate.
const NAME: &str = "plywood.cluster";
const LARGEST_FILE: u64 = 1 << 20;

/// What a machine or a client needs to take part: its certificate, its key, and the authority's certificate.
pub struct Credentials {
    identity: Identity,
    authority: Certificate,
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
    /// The file that every machine and client gets.
    pub const FILE: &str = "credentials.pem";
    /// The authority's key. Nothing needs it to run, so it stays where it was made.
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

/// The text of the authority's file, and of the credentials.
fn generate() -> Result<(String, String), rcgen::Error> {
    let (mut authority, authority_key) = (CertificateParams::new([])?, KeyPair::generate()?);
    authority.distinguished_name.push(DnType::CommonName, "Plywood cluster authority");
    (authority.is_ca, authority.key_usages) =
        (IsCa::Ca(BasicConstraints::Constrained(0)), vec![KeyUsagePurpose::KeyCertSign]);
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
