import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { counted, dollars, kilowatts, number } from "../format";
import { usePart } from "../use-part";
import { Grid } from "./grid";
import { Failure, type ToolProps } from "./notices";
import { readSpec, valueAt, withAssignment } from "./spec-text";

type Tally = Partial<Record<string, number>>;

interface Side {
  servers: number;
  gpus: number;
  network_power_w: number;
}

interface FabricGrowth {
  tiers_before: number;
  tiers_after: number;
  links: Tally;
  links_kept: number;
  hosts_recabled: number;
  most_offline: number;
}

/** The JSON of `expand`, with counts in place of its long lists. */
interface Growth {
  old: Side;
  new: Side;
  only_adds: boolean;
  network_cost_usd: number;
  other_cost_usd: number;
  parts: { description: string; before: number; after: number; buy: number; cost_usd: number }[];
  identities: Tally;
  fabrics: Record<string, FabricGrowth>;
  set: string[];
}

const SLIDING_PAUSE_MS = 80;
// The slider reaches this multiple of today's count. The box beside it takes any.
const REACH = 4;

function fabricRow([name, fabric]: [string, FabricGrowth]): string[] {
  const { links, tiers_before: before, tiers_after: after } = fabric;
  const cables = [fabric.links_kept, links.add ?? 0, links.move ?? 0, links.remove ?? 0];
  const counts = [...cables, fabric.hosts_recabled, fabric.most_offline].map(number);
  return [name, before === after ? String(after) : `${before} → ${after}`, ...counts];
}

function Changes({ growth }: { growth: Growth }): JSX.Element {
  const size = ({ gpus, network_power_w: power }: Side): string =>
    `${counted(gpus, "GPU")} (network: ${kilowatts(power)} kW)`;
  const renumbered = Object.entries(growth.identities).map(
    ([kind, count]) => `${kind.replace("_", " ")} ${number(count ?? 0)}`,
  );
  return (
    <>
      <p class="live-verdict">
        From {size(growth.old)} to {size(growth.new)}.{" "}
        {growth.only_adds
          ? "Nothing that exists changes."
          : "What exists changes too. A design with servers.max_count grows up to it by adding alone."}
      </p>
      <Grid
        label="Cabling work"
        heads={[
          "Network",
          "Tiers",
          "Links kept",
          "Added",
          "Moved",
          "Removed",
          "Hosts recabled",
          "Most offline at once",
        ]}
        rows={Object.entries(growth.fabrics).map(fabricRow)}
      />
      {renumbered.length > 0 && (
        <p class="detail">Renamed or renumbered: {renumbered.join(", ")}.</p>
      )}
      <Grid
        label="Purchases"
        heads={["Part", "Before", "After", "Buy", "Estimated cost"]}
        rows={growth.parts.map((part) => [
          part.description,
          ...[part.before, part.after, part.buy].map(number),
          dollars(part.cost_usd),
        ])}
      />
      <p>
        Estimated: <strong>{dollars(growth.network_cost_usd)}</strong> for the network, and{" "}
        {dollars(growth.other_cost_usd)} for servers and racks.
      </p>
    </>
  );
}

function GrowthResult({ explorer, servers }: ToolProps & { servers: string }): JSX.Element {
  const { data, error, isLoading } = usePart<Growth>(explorer, "live-growth", { servers });
  const [refusal, setRefusal] = useState<string>();
  const adopt = (growth: Growth): void => {
    // Without a max_count of its own, the spec is laid out for its count.
    const text = explorer.accepted.peek();
    try {
      const hasLimit = valueAt(readSpec(text), ["servers", "max_count"]) !== undefined;
      explorer.edit(growth.set.slice(0, hasLimit ? undefined : 1).reduce(withAssignment, text));
    } catch (cause) {
      setRefusal((cause as Error).message);
    }
  };
  return (
    <div class="live-result" aria-busy={isLoading}>
      <Failure message={error ?? refusal} />
      {data && <Changes growth={data} />}
      {data && (
        <button
          disabled={isLoading || explorer.error.value !== undefined}
          onClick={() => adopt(data)}
        >
          Use {counted(data.new.servers, "server")} in the spec
        </button>
      )}
    </div>
  );
}

export function GrowthView({ explorer }: ToolProps): JSX.Element {
  const { servers = 1, max_count = 1, gpus_per_server = 1 } = explorer.checked.value ?? {};
  const [wanted, setWanted] = useState<string>();
  const [asked, setAsked] = useState<string>();
  useEffect(() => {
    const timer = setTimeout(() => setAsked(wanted), SLIDING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [wanted]);
  useEffect(() => setWanted(undefined), [servers]);
  const most = Math.floor(explorer.start.most_gpus / gpus_per_server);
  const reach = Math.min(Math.max(REACH * servers, max_count), most);
  const count = {
    min: 1,
    value: wanted ?? servers,
    onInput: (event: Event) => setWanted((event.currentTarget as HTMLInputElement).value),
  };
  return (
    <div class="card">
      <div class="live-row live-slider live-control">
        <span>From {counted(servers, "server")} to</span>
        <input type="number" aria-label="Servers after growth" max={most} {...count} />
        <input type="range" aria-label="Server count" max={reach} {...count} />
      </div>
      {asked && wanted !== undefined && Number(asked) !== servers ? (
        <GrowthResult explorer={explorer} servers={asked} />
      ) : (
        <p class="detail">Slide it to see what has to be bought, added and recabled.</p>
      )}
    </div>
  );
}
