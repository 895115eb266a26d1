import type { JSX } from "preact";
import { useState } from "preact/hooks";
import "../styles/fabric.css";
import "../styles/server.css";
import { Facts } from "../fabric/controls";
import { counted, number } from "../format";
import type { Source } from "../source";
import { usePart } from "../use-part";
import { Board } from "./board";
import type { Gpu, Nic, NicPath, Pair, Server } from "./data";

function stopsBetween(gpu: Gpu, nic: Nic, path: NicPath): string[] {
  if (path.gpu_direct) return [`PCIe switch ${gpu.pcie_switch}`];
  return [
    `PCIe switch ${gpu.pcie_switch}`,
    `memory of NUMA node ${gpu.numa_node}`,
    ...(path.distance === "SYS" ? [`NUMA node ${nic.numa_node}`] : []),
    `PCIe switch ${nic.pcie_switch}`,
  ];
}

function Verdict({ server, pair }: { server: Server; pair: Pair }): JSX.Element {
  const [gpu, nic] = [server.gpus[pair.gpu], server.nics[pair.nic]] as [Gpu, Nic];
  const path = gpu.paths[pair.nic] as NicPath;
  const own = server.nics
    .filter((_, index) => gpu.paths[index]?.is_own)
    .map(({ name, rdma_device }) => (rdma_device ? `${name} (${rdma_device})` : name));
  return (
    <div class="server-verdict" role="status">
      <p class={path.gpu_direct ? "works" : "worse"}>
        <strong>{path.gpu_direct ? "GPUDirect works" : "No GPUDirect"}</strong>
        {path.why_not && `: ${path.why_not}`}
      </p>
      <p>{[`GPU ${pair.gpu}`, ...stopsBetween(gpu, nic, path), nic.name].join(" → ")}</p>
      <p>
        GPU {pair.gpu} should use {own.join(" and ")}.
      </p>
      <p class="fabric-note">
        As in <code>nvidia-smi topo -m</code>: PIX shares a PCIe switch, NODE a NUMA node, and SYS
        crosses between two. The NIC that each GPU should use is bold.
      </p>
    </div>
  );
}

function Matrix(props: { server: Server; pair: Pair; onPair(pair: Pair): void }): JSX.Element {
  const { server, pair, onPair } = props;
  return (
    <div class="fabric-scroll" tabindex={0} role="region" aria-label="Each GPU and NIC">
      <table class="fabric-table server-matrix">
        <thead>
          <tr>
            <td />
            {server.nics.map(({ name }) => (
              <th key={name} scope="col">
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {server.gpus.map(({ paths }, gpu) => (
            <tr key={gpu}>
              <th scope="row">GPU {gpu}</th>
              {paths.map(({ distance, is_own }, nic) => (
                <td
                  key={nic}
                  class={`${is_own ? "own" : ""} ${gpu === pair.gpu && nic === pair.nic ? "on" : ""}`}
                  onClick={() => onPair({ gpu, nic })}
                >
                  {distance}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function factsOf(server: Server): [string, string | null][] {
  const { scale_up_gpus, scale_up_GBps } = server;
  return [
    ["Model", server.model],
    ["Backend NICs", `${server.nics.length} × ${number(server.nic_gbps)} Gb/s`],
    ...server.other_nics.map(({ network, count, gbps }): [string, string] => [
      `NICs for ${network}`,
      `${count} × ${number(gbps)} Gb/s`,
    ]),
    [`PCIe ${server.pcie_generation} x16, bound`, `${Math.round(server.pcie_GBps)} GB/s`],
    ["Between NUMA nodes", server.numa_nodes > 1 ? `${number(server.numa_GBps)} GB/s` : null],
    [
      "Scale-up",
      scale_up_gpus > 1 ? `${counted(scale_up_gpus, "GPU")}, ${number(scale_up_GBps)} GB/s` : null,
    ],
  ];
}

export function ServerView({ source }: { source: Source }): JSX.Element | null {
  const { data: server, error } = usePart<Server>(source, "server");
  const [chosen, onPair] = useState<Pair>({ gpu: 0, nic: 0 });
  if (!server) return error ? <p role="alert">{error}</p> : null;
  const pair = server.gpus[chosen.gpu] && server.nics[chosen.nic] ? chosen : { gpu: 0, nic: 0 };
  return (
    <div class="card fabric server">
      <Facts facts={factsOf(server)} />
      <p class="fabric-note">
        Click a GPU and a backend NIC for the path between them. A GPU has the colour of its NIC.
      </p>
      <Board {...{ server, pair, onPair }} />
      <div class="server-details">
        <Verdict server={server} pair={pair} />
        <Matrix {...{ server, pair, onPair }} />
      </div>
    </div>
  );
}
