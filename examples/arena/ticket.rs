//! The reconnect token on disk, so that a player keeps their score after quitting or a crash.

use std::env;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::PathBuf;

use netcore::{ReconnectToken, Url, UrlError};

/// How many players of one name can have a ticket at once.
const SEATS: u8 = 8;

/// A file of two lines: a server's address, and the token that it gave.
pub(crate) struct Ticket {
    /// Without one, the game goes on, and only rejoining is lost.
    file: Option<File>,
    server: String,
    token: Option<ReconnectToken>,
}

impl Ticket {
    pub(crate) fn take(server: &Url, name: Option<&str>) -> Self {
        let name: String =
            name.unwrap_or_default().chars().filter(|c| c.is_alphanumeric()).collect();
        let file = (1..=SEATS).find_map(|seat| lock(&format!("ticket-{seat}-{name:.32}")).ok());
        let mut text = String::new();
        if let Some(file) = &file {
            _ = file.take(4096).read_to_string(&mut text);
        }

        // The token is a secret, so no other server is shown it.
        let server = format!("{}\n", server.authority());
        let token = text.strip_prefix(&server).and_then(|token| token.trim().parse().ok());
        Self { file, server, token }
    }

    pub(crate) fn present(&self, url: Url) -> Result<Url, UrlError> {
        match self.token {
            Some(token) => url.with_option("token", &token.to_string()),
            None => Ok(url),
        }
    }

    /// Writes the token down if it is new.
    pub(crate) fn keep(&mut self, token: Option<ReconnectToken>) {
        if let (Some(file), Some(new)) = (&mut self.file, token)
            && self.token.replace(new) != token
        {
            let emptied = file.set_len(0).and_then(|()| file.rewind());
            _ = emptied.and_then(|()| writeln!(file, "{}{new}", self.server));
        }
    }
}

/// The lock lasts while the player plays. A second one with the same token would replace them.
fn lock(name: &str) -> io::Result<File> {
    let cache = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let cache = cache.or_else(|| Some(env::home_dir()?.join(".cache")));
    let folder = cache.ok_or(io::ErrorKind::NotFound)?.join("netcore-arena");
    fs::create_dir_all(&folder)?;
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file =
        options.read(true).write(true).create(true).truncate(false).open(folder.join(name))?;
    file.try_lock()?;
    Ok(file)
}
