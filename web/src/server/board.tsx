// A server's PCIe tree: NUMA nodes over switches over GPUs and NICs.
import type { JSX } from "preact";
import { groupBy } from "../fabric/graph";
import { hue } from "../fabric/shapes";
import type { Gpu, Nic, Pair, Server } from "./data";

interface BoardProps {
  server: Server;
  pair: Pair;
  onPair(pair: Pair): void;
}

function PcieSwitch({ server, pair, onPair, own }: BoardProps & { own: number }): JSX.Element {
  const [gpu, nic] = [server.gpus[pair.gpu], server.nics[pair.nic]] as [Gpu, Nic];
  const isUsed = gpu.pcie_switch === own || nic.pcie_switch === own;
  const climbs = isUsed && !gpu.paths[pair.nic]?.gpu_direct;
  const railOf = ({ paths }: Gpu): number | undefined =>
    server.nics[paths.findIndex(({ is_own }) => is_own)]?.rail;
  return (
    <div class={climbs ? "branch on" : "branch"}>
      <div class={isUsed ? "part on" : "part"}>PCIe switch {own}</div>
      <div class="twigs">
        {server.gpus.map(
          (one, index) =>
            one.pcie_switch === own && (
              <div key={index} class={index === pair.gpu ? "branch on" : "branch"}>
                <button
                  class={`end ${hue(railOf(one))}`}
                  aria-pressed={index === pair.gpu}
                  onClick={() => onPair({ ...pair, gpu: index })}
                >
                  GPU {index}
                </button>
              </div>
            ),
        )}
        {server.nics.map(
          (one, index) =>
            one.pcie_switch === own && (
              <div key={one.name} class={index === pair.nic ? "branch on" : "branch"}>
                <button
                  class={`end nic ${hue(one.rail)}`}
                  aria-pressed={index === pair.nic}
                  onClick={() => onPair({ ...pair, nic: index })}
                >
                  {one.name}
                </button>
              </div>
            ),
        )}
      </div>
    </div>
  );
}

export function Board(props: BoardProps): JSX.Element {
  const { server, pair } = props;
  const [gpu, nic] = [server.gpus[pair.gpu], server.nics[pair.nic]] as [Gpu, Nic];
  const isStaged = !gpu.paths[pair.nic]?.gpu_direct;
  const isUsed = (node: number): boolean =>
    isStaged && (gpu.numa_node === node || nic.numa_node === node);
  return (
    <div class="server-board">
      {[...groupBy(server.gpus, ({ numa_node }) => numa_node)].map(([node, gpus]) => (
        <div key={node} class="numa" role="group" aria-label={`NUMA node ${node}`}>
          <div class={isUsed(node) ? "part cpu on" : "part cpu"}>
            NUMA node {node}: CPU and memory
          </div>
          <div class="twigs">
            {[...new Set(gpus.map(({ pcie_switch }) => pcie_switch))].map((own) => (
              <PcieSwitch key={own} {...props} own={own} />
            ))}
          </div>
        </div>
      ))}
    </div>
  );
}
