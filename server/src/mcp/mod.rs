//! `itab mcp`: the questions as tools of the Model Context Protocol, on standard input and output.
//!
//! Invariant: this writes no file, and nothing but protocol to standard output.

mod arguments;
mod reply;
mod tools;

use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use itab_core::query::Budget;
use itab_core::source::Config;
use itab_core::workspace::{Snapshot, Workspace};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use crate::job::JobControl;
use crate::render::ShortNames;
use crate::threads::{STACK_BYTES, lock};
use crate::watch::{ReloadError, Reloader, Reloads, WatchOptions};
use reply::Call;
use tools::{INSTRUCTIONS, TOOLS, Tool};

/// The options of `itab mcp`.
#[derive(Clone, Debug, clap::Args)]
pub struct Options {
    /// How long a call waits for the source to be read, before it fails
    #[arg(long, value_name = "SECONDS", default_value_t = 30)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    pub timeout: u32,
}

/// Answers a client until standard input ends. The source is loaded meanwhile.
pub fn run(options: &Options, config: Config) -> io::Result<()> {
    let timeout = Duration::from_secs(options.timeout.into());
    let watch = WatchOptions { deadline: timeout, ..WatchOptions::default() };
    let reloader = Reloader::new(Workspace::new(config), watch);
    let server = Server { reloads: reloader.reloads(), timeout, names: Mutex::default() };
    // The process ends with this function, and need not wait for the workspace to be freed.
    std::mem::forget(reloader.spawn(None)?);
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let runtime = runtime.enable_all().thread_stack_size(STACK_BYTES).build()?;
    let outcome = runtime.block_on(async {
        match server.serve(rmcp::transport::io::stdio_pipes()).await {
            Ok(running) => running.waiting().await.map(drop).map_err(io::Error::other),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(io::Error::other(error)),
        }
    });
    runtime.shutdown_background();
    outcome
}

struct Server {
    reloads: Reloads,
    timeout: Duration,
    /// Those of the last call, which the next can mostly use again.
    names: Mutex<Arc<ShortNames>>,
}

impl Server {
    /// The source with every save so far, or else what to tell the caller.
    async fn snapshot(&self) -> Result<Snapshot, String> {
        let fresh = tokio::time::timeout(self.timeout, self.reloads.fresh()).await;
        fresh.unwrap_or(Err(ReloadError::Overdue(self.timeout))).map_err(|error| match error {
            ReloadError::Overdue(_) => format!("{error}. Reading goes on: call again in a while."),
            _ => format!("cannot read the source: {error}. Once that is mended, call again."),
        })
    }

    fn names_for(&self, snapshot: &Snapshot) -> Arc<ShortNames> {
        let mut names = lock(&self.names);
        if !names.hold_for(snapshot) {
            *names = ShortNames::new(snapshot).into();
        }
        names.clone()
    }

    async fn call(
        &self,
        tool: &'static Tool,
        arguments: arguments::Arguments,
    ) -> Result<CallToolResult, String> {
        let snapshot = self.snapshot().await?;
        // This call is dropped if the client cancels it, which stops the search.
        let job = JobControl::default();
        let budget = job.govern(Budget::default());
        let call = Call { names: self.names_for(&snapshot), snapshot, budget };
        let work = tokio::task::spawn_blocking(move || (tool.call)(arguments, &call));
        work.await.map_err(|_| "internal error; other questions may still work".to_owned())?
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("itab", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(TOOLS.iter().map(Tool::listing).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = TOOLS.iter().find(|tool| tool.name == request.name) else {
            let names = Vec::from_iter(TOOLS.iter().map(|tool| tool.name)).join(", ");
            return Err(ErrorData::invalid_params(
                format!("no such tool; call one of {names}"),
                None,
            ));
        };
        let call = self.call(tool, request.arguments.unwrap_or_default());
        let outcome = context.ct.run_until_cancelled(call).await;
        let outcome = outcome.unwrap_or_else(|| Err("the call was cancelled".into()));
        Ok(outcome.unwrap_or_else(|message| reply::failure(&message)).into())
    }
}
