use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::Exit;
use super::write::{print, say};
use crate::config::parse_duration;
use crate::files::{UsageError, read_text};
use crate::mock::{self, AuthorizationServer, Fault, Handler, Proxy, Server, read_faults};
use crate::outcome::Conclusion;
use crate::outcome::text::Text;
use crate::protocol::era::Era;
use crate::reference_client::{ClientFault, tour};
use crate::transport::Origin;

const CLIENT_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub struct Args {
    /// Which clients to accept [default: the fault's era, or dual]
    #[arg(long)]
    era: Option<Era>,
    /// Serve http://127.0.0.1:PORT/mcp, not stdio; 0 picks a free port
    #[arg(long, value_name = "PORT")]
    http: Option<u16>,
    /// Demand a bearer token
    #[arg(long, requires = "http")]
    auth: bool,
    /// Demand a token from its own mock authorization server
    #[arg(long, requires = "http", conflicts_with = "auth")]
    oauth: bool,
    /// Be a client of this server, a URL or an executable: call all its tools, and exit
    #[arg(long, value_name = "TARGET", conflicts_with_all = ["era", "http", "faults"])]
    client: Option<String>,
    /// With --client: the wait for one answer [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = parse_duration, requires = "client")]
    timeout: Option<Duration>,
    /// Act as a gateway in front of the server at this URL
    #[arg(long, value_name = "URL", conflicts_with_all = ["era", "auth", "oauth", "client"])]
    gateway: Option<String>,
    /// Turn on this deliberate bug
    #[arg(long, value_name = "NAME")]
    fault: Option<String>,
    /// Print each fault as a line of JSON, and exit
    #[arg(long, hide = true, conflicts_with_all = ["era", "http", "fault"])]
    list_faults: bool,
    /// Take the faults from this file, not the built-in ones
    #[arg(long, hide = true, value_name = "FILE")]
    faults: Option<PathBuf>,
}

impl Args {
    pub fn execute(self) -> Result<Exit, UsageError> {
        if let Some(target) = &self.client {
            return self.be_client(target);
        }
        if self.list_faults {
            return list(&self.faults("")?);
        }
        let faults = |text: &str| self.faults(text);
        let fault = self.fault.as_deref().map(|name| find_among(name, faults)).transpose()?;
        let era = self.era.or(fault.as_ref().map(|fault| fault.era)).unwrap_or_default();
        let auth = self.auth || fault.as_ref().is_some_and(|fault| fault.auth);
        let oauth = self.oauth || fault.as_ref().is_some_and(Fault::needs_oauth);
        let place = self.http.map_or("stdio".into(), |port| format!("port {port}"));
        let handler: Arc<dyn Handler> = match &self.gateway {
            None if oauth => {
                AuthorizationServer::guarding(Arc::new(Server::new(era, auth)), [].into())
            }
            None => Arc::new(Server::new(era, auth)),
            Some(_) if self.http.is_none() => {
                return Err(UsageError::new("--gateway needs --http PORT"));
            }
            Some(url) => {
                let origin = Origin::new(url).map_err(|it| UsageError::new(it.message))?;
                Arc::new(Proxy(origin.into()))
            }
        };
        mock::serve(handler, fault, self.http)
            .map_err(|error| UsageError::new(format!("cannot serve on {place}: {error}")))?;
        Ok(Exit::Success)
    }

    /// At least the faults whose text holds `text`.
    fn faults(&self, text: &str) -> Result<Vec<Fault>, UsageError> {
        let faults = match &self.faults {
            Some(path) => read_faults(&path.to_string_lossy(), &read_text(path)?),
            None if self.gateway.is_some() => Proxy::faults(),
            None => Fault::built_in(text),
        };
        faults.map_err(UsageError::new)
    }

    fn be_client(&self, target: &str) -> Result<Exit, UsageError> {
        let built_in = |text: &str| ClientFault::built_in(text).map_err(UsageError::new);
        if self.list_faults {
            return list(&built_in("")?);
        }
        let mut fault = ClientFault::default();
        if let Some(name) = self.fault.as_deref() {
            let Some(found) = built_in(name)?.into_iter().find(|fault| fault.name == name) else {
                return Err(UsageError::new(format!("there is no fault `{name}` of the client"))
                    .hint("`mcp-conform reference --client TARGET --list-faults` shows them all")
                    .suggesting(name, built_in("")?.iter().map(|fault| fault.name.as_str())));
            };
            fault = found;
        }
        let Err(reason) = tour(target, fault, self.timeout.unwrap_or(CLIENT_TIMEOUT)) else {
            return Ok(Exit::Success);
        };
        say(format!("gave up: {}", Text::new(reason)));
        Ok(Conclusion::Failed.into())
    }
}

fn list(faults: &[impl serde::Serialize]) -> Result<Exit, UsageError> {
    let lines = faults.iter().map(|fault| format!("{}\n", serde_json::json!(fault)));
    print(&lines.collect::<String>()).map(|()| Exit::Success)
}

/// The built-in fault of this name.
pub fn find_fault(name: &str) -> Result<Fault, UsageError> {
    find_among(name, |text| Fault::built_in(text).map_err(UsageError::new))
}

fn find_among(
    name: &str,
    load: impl Fn(&str) -> Result<Vec<Fault>, UsageError>,
) -> Result<Fault, UsageError> {
    if let Some(fault) = load(name)?.into_iter().find(|fault| fault.name == name) {
        return fault.check().map(|()| fault).map_err(UsageError::new);
    }
    Err(UsageError::new(format!("there is no fault `{name}`"))
        .hint("`mcp-conform reference --list-faults` shows them all")
        .suggesting(name, load("")?.iter().map(|fault| fault.name.as_str())))
}
