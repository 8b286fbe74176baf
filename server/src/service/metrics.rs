//! The Prometheus endpoint.

use std::convert::Infallible;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use hyper::body::Incoming;
use hyper::header::{AUTHORIZATION, CONTENT_TYPE, HeaderValue, WWW_AUTHENTICATE};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use prometheus_client::collector::Collector;
use prometheus_client::encoding::{DescriptorEncoder, EncodeMetric, text};
use prometheus_client::metrics::{counter::ConstCounter, gauge::ConstGauge};
use prometheus_client::registry::Registry;
use tokio::net::TcpListener;
use tokio::task::JoinSet;

use super::Options;
use super::figures::{Figure, Kind, figures};
use super::net::accept;
use super::options::is_loopback;
use super::state::State;

const MAX_SCRAPERS: usize = 8;
const MAX_REQUEST_BYTES: usize = 16 << 10;
const SCRAPE_TIMEOUT: Duration = Duration::from_secs(5);
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub(super) async fn serve(listener: TcpListener, state: Arc<State>) {
    let mut scrapers = JoinSet::new();
    loop {
        if scrapers.len() == MAX_SCRAPERS {
            scrapers.join_next().await;
        }
        let stream = TokioIo::new(accept(&listener, &state).await);
        let state = state.clone();
        let respond =
            move |request| std::future::ready(Ok::<_, Infallible>(page(&state, &request)));
        let mut http = http1::Builder::new();
        http.keep_alive(false).half_close(true).max_buf_size(MAX_REQUEST_BYTES);
        let scrape = http.serve_connection(stream, service_fn(respond));
        scrapers.spawn(tokio::time::timeout(SCRAPE_TIMEOUT, scrape));
    }
}

fn page(state: &State, request: &Request<Incoming>) -> Response<String> {
    let mut response = Response::new(String::new());
    if !is_allowed(&state.options, request.headers().get(AUTHORIZATION)) {
        *response.status_mut() = StatusCode::UNAUTHORIZED;
        response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    } else if request.uri().path() != "/metrics" {
        *response.status_mut() = StatusCode::NOT_FOUND;
    } else {
        let mut registry = Registry::with_prefix("itab");
        registry.register_collector(Box::new(Figures(figures(state))));
        response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(OPEN_METRICS));
        if text::encode(response.body_mut(), &registry).is_err() {
            *response.status_mut() = StatusCode::INTERNAL_SERVER_ERROR;
        }
    }
    response
}

/// Off loopback a scraper gives the service's password as a bearer token.
fn is_allowed(options: &Options, header: Option<&HeaderValue>) -> bool {
    let token = header.and_then(|value| value.as_bytes().strip_prefix(b"Bearer "));
    let proof = options.password.as_ref().zip(token);
    options.metrics.is_some_and(is_loopback)
        || proof.is_some_and(|(password, token)| password.admits(token))
}

#[derive(Debug)]
struct Figures(Vec<Figure>);

impl Collector for Figures {
    fn encode(&self, mut encoder: DescriptorEncoder) -> fmt::Result {
        for &Figure { name, help, kind, value, .. } in &self.0 {
            let metric: &dyn EncodeMetric = match kind {
                Kind::Counter => &ConstCounter::new(value),
                Kind::Gauge => &ConstGauge::new(i64::try_from(value).unwrap_or(i64::MAX)),
            };
            metric.encode(encoder.encode_descriptor(name, help, None, metric.metric_type())?)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::service::Password;

    #[test]
    fn only_loopback_is_scraped_without_the_password() {
        let allowed = |address: &str, header: Option<&'static str>| {
            let (metrics, password) = (address.parse().ok(), Password::new("secret"));
            let options = Options { metrics, password, ..Options::default() };
            is_allowed(&options, header.map(HeaderValue::from_static).as_ref())
        };
        assert!(allowed("127.0.0.1:9", None));
        assert!(allowed("[::]:9", Some("Bearer secret")));
        assert!(!allowed("[::]:9", Some("Bearer guess")));
        assert!(!allowed("[::]:9", None));
    }
}
