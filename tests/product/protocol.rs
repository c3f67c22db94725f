//! What a coordinator and a worker make of messages that no Plywood would send.

use plywood_proto::PROTOCOL_VERSION;
use plywood_proto::wire::analyses_client::AnalysesClient;
use plywood_proto::wire::envelope::Content;
use plywood_proto::wire::mesh_client::MeshClient;
use plywood_proto::wire::{AnalyzeRequest, Envelope, Hello, Member, member};
use plywood_search::{JobOrder, Payload, SearchMessage};
use tonic::Code;
use tonic::transport::Channel;

use crate::processes::Cluster;

async fn channel(cluster: &Cluster) -> Channel {
    Channel::from_shared(format!("http://{}", cluster.address)).unwrap().connect().await.unwrap()
}

#[tokio::test]
async fn bad_messages_get_errors_and_the_cluster_keeps_serving() {
    let mut cluster = Cluster::start();
    let _worker = cluster.add("worker --threads 1");
    let mut analyses = AnalysesClient::new(channel(&cluster).await);
    let chess = include_str!("../../rules/games/rules/chess.mg").to_owned();
    let requests = [
        ("dimensions (".to_owned(), None, Code::InvalidArgument),
        (chess, Some("8/8/9".to_owned()), Code::InvalidArgument),
        (" ".repeat(8 << 20), None, Code::InvalidArgument),
        (" ".repeat(17 << 20), None, Code::OutOfRange),
    ];
    for (rules, position, code) in requests {
        let request = AnalyzeRequest { rules_name: "bad.mg".to_owned(), rules, position, ..Default::default() };
        assert_eq!(analyses.analyze(request).await.unwrap_err().code(), code);
    }

    let mut mesh = MeshClient::new(channel(&cluster).await);
    let envelope = |content| Envelope { content: Some(content), ..Default::default() };
    let member = Member { kind: member::Kind::TableServer.into(), ..Default::default() };
    let hello =
        |version| envelope(Content::Hello(Hello { version, member: Some(member.clone()), ..Default::default() }));
    let refusal = mesh.link(tokio_stream::iter([hello(99)])).await.unwrap_err();
    assert!(refusal.message().contains("not 99: run the same release"), "{refusal}");
    let mut link = mesh
        .link(tokio_stream::iter([hello(PROTOCOL_VERSION), envelope(Content::Search(vec![0xff]))]))
        .await
        .unwrap()
        .into_inner();
    while let Ok(Some(_)) = link.message().await {}
    cluster.coordinator.wait_for_log("it sent a bad message: it cannot be decoded");
    assert_eq!(cluster.ask("analyze tic-tac-toe --solve")[0]["outcome"], "draw");
}

#[tokio::test]
async fn a_malformed_state_fails_its_analysis_and_no_other() {
    let mut cluster = Cluster::start();
    let mut mesh = MeshClient::new(channel(&cluster).await);
    let _worker = cluster.add("worker --threads 1");
    let (outbound, queue) = tokio::sync::mpsc::channel(4);
    let envelope = |content| Envelope { content: Some(content), ..Default::default() };
    let member = Member { kind: member::Kind::Worker.into(), threads: 1, ..Default::default() };
    let hello = Hello { version: PROTOCOL_VERSION, member: Some(member.clone()), ..Default::default() };
    outbound.send(envelope(Content::Hello(hello))).await.unwrap();
    let mut link = mesh.link(tokio_stream::wrappers::ReceiverStream::new(queue)).await.unwrap().into_inner();

    let mut client = crate::processes::Process::start(&cluster.line("analyze chess --solve"), &[]);
    let analysis = loop {
        if let Envelope { analysis, content: Some(Content::Open(_)), .. } = link.message().await.unwrap().unwrap() {
            break analysis;
        }
    };
    let tunnelled = |content| outbound.send(Envelope { analysis, far_end: 1, ..envelope(content) });
    tunnelled(Content::Tunnel(member)).await.unwrap();
    let failure = tokio::task::spawn_blocking(move || client.wait_for_log("error: "));
    // The worker declines it while it is compiling.
    while !failure.is_finished() {
        let order = JobOrder { state: vec![0xff; 7], ..JobOrder::default() };
        tunnelled(Content::Search(Payload::of(&SearchMessage::Grant(order)).0)).await.unwrap();
        tokio::time::sleep(std::time::Duration::from_millis(50)).await;
    }
    let failure = failure.await.unwrap();
    assert!(failure.contains("a job's state is not valid"), "{failure}");
    drop((outbound, link));
    let after = tokio::task::spawn_blocking(move || cluster.ask("analyze tic-tac-toe --solve")).await.unwrap();
    assert_eq!(after[0]["outcome"], "draw");
}
