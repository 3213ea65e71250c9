//! Clients whose QUIC is not set up as ours is.

use std::sync::Arc;

use quinn::{ClientConfig, Connection, Endpoint, EndpointConfig, TokioRuntime, TransportConfig};
use quinn_proto::RandomConnectionIdGenerator;

use super::super::{settings, socket};
use super::*;

async fn dial(
    server: &ThreadedTransport,
    endpoint: EndpointConfig,
    config: ClientConfig,
) -> Connection {
    let address = server.local_addr().unwrap();
    let socket = socket::towards(address).unwrap();
    let endpoint = Endpoint::new(endpoint, None, socket, Arc::new(TokioRuntime)).unwrap();
    endpoint.connect_with(config, address, "netcore").unwrap().await.unwrap()
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn the_longest_datagram_fits_beside_the_longest_connection_id() {
    let server = listen();
    let mut endpoint = EndpointConfig::default();
    endpoint.cid_generator(|| Box::new(RandomConnectionIdGenerator::new(20)));
    let client = dial(&server, endpoint, settings::client(None, TIMEOUT).unwrap()).await;
    let mut server = TestEnd::new(server);
    server.send(&numbered(1));
    server.transport.flush();
    assert_eq!(client.read_datagram().await.unwrap(), numbered(1));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_peer_that_takes_no_full_datagram_fails_and_blocks_nothing() {
    for (buffer, words) in [(Some(500), "too large"), (None, "not supported")] {
        let mut transport = TransportConfig::default();
        transport.datagram_receive_buffer_size(buffer);
        let server = listen();
        let mut config = settings::client(None, TIMEOUT).unwrap();
        config.transport_config(Arc::new(transport));
        let _client = dial(&server, EndpointConfig::default(), config).await;
        let mut server = TestEnd::new(server);
        server.send(&numbered(1));
        server.transport.flush();
        let error = failure(&mut server.transport).to_string();
        assert!(error.contains(words), "{error}");
    }
}
