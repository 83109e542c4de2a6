// Connects to every other player in the room. The server only introduces them.

import { impair, isDebugMessage } from "../debug";
import { MOST_QUEUED_BYTES, PATIENCE_MILLISECONDS, type StartSession, showOnline, showTrouble } from "./room";

type Welcome = [id: number, secret: string, others: number[], stunUrl: string | null];
type Signal = [sender: number, description: string];

export function joinDirectly(room: string, startSession: StartSession) {
  const connections = new Map<number, RTCPeerConnection>();
  const channels = new Map<number, RTCDataChannel>();
  const server = new EventSource("signal?room=" + encodeURIComponent(room));

  function send(id: number, text: string) {
    const channel = channels.get(id);
    if (channel?.readyState === "open" && channel.bufferedAmount < MOST_QUEUED_BYTES) channel.send(text);
  }

  function leaveServer(reason: string) {
    server.close();
    showTrouble(reason);
  }

  server.onerror = () => leaveServer("No server, or the room is full");

  server.onmessage = (welcome) => {
    const [ownId, secret, others, stunUrl]: Welcome = JSON.parse(welcome.data);
    const session = startSession(ownId, others.length * PATIENCE_MILLISECONDS, DEBUG ? impair(send) : send);
    showOnline();
    // A game that has begun goes on without the server.
    server.onerror = onoffline = () => leaveServer("No connection to the server. Nobody else can join");

    function connect(id: number): RTCPeerConnection {
      const connection = new RTCPeerConnection({ iceServers: stunUrl ? [{ urls: stunUrl }] : [] });
      const channel = connection.createDataChannel("", { negotiated: true, id: 0, ordered: false, maxRetransmits: 0 });
      connections.set(id, connection);
      channels.set(id, channel);
      session.meet(id);

      // Once the last candidate is in, the description holds them all, and one message each way is enough.
      connection.onicecandidate = ({ candidate }) => {
        if (!candidate) fetch(`signal?secret=${secret}&to=${id}`, { method: "POST", body: connection.localDescription!.sdp });
      };
      connection.onconnectionstatechange = () => {
        if (connection.connectionState === "failed") showTrouble("No connection to another player");
      };
      channel.onclose = () => {
        session.shun(id);
        connection.close();
      };
      channel.onmessage = ({ data }) => {
        if (DEBUG && isDebugMessage(id, data)) return;
        session.receive(id, data);
        session.update(performance.now());
      };
      return connection;
    }

    // The newcomer makes the offers, so no two peers ever offer to each other.
    for (const id of others) connect(id).setLocalDescription();
    server.onmessage = async (signal) => {
      const [id, sdp]: Signal = JSON.parse(signal.data);
      const offered = connections.get(id);
      const connection = offered ?? connect(id);
      await connection.setRemoteDescription({ type: offered ? "answer" : "offer", sdp });
      if (!offered) connection.setLocalDescription();
    };
  };
}
