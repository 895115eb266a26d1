import type { JSX } from "preact";
import { counted, number } from "../format";
import type { LiveSource, Source } from "../source";
import { usePart } from "../use-part";
import { Facts } from "./controls";
import type { DeviceDetails, PortRow } from "./data";
import { FailButton, whyDown } from "./faults";

function NextHops({ groups, is_sample }: NonNullable<DeviceDetails["next_hops"]>): JSX.Element {
  return (
    <ul class="fabric-next-hops" aria-label="Next hops">
      {groups.map(({ first, leaves, next_hops, when_healthy }) => (
        <li key={first} class={next_hops < when_healthy ? "worse" : ""}>
          <strong>{next_hops === 0 ? "No route" : counted(next_hops, "next hop")}</strong> to{" "}
          {leaves === 1 ? first : `${number(leaves)} ${is_sample ? "sampled " : ""}leaves`}
          {next_hops !== when_healthy && `, ${when_healthy} when healthy`}
        </li>
      ))}
    </ul>
  );
}

interface PortsProps {
  device: DeviceDetails;
  live?: LiveSource;
  onSelect(name: string): void;
}

function Ports({ device, live, onSelect }: PortsProps): JSX.Element {
  const state = ([, , , , , sessions, isUp]: PortRow): string =>
    sessions > 0 ? (isUp ? "BGP up" : "BGP down") : isUp ? "up" : "down";
  return (
    <div class="fabric-scroll" tabindex={0} role="region" aria-label="Ports">
      <table class="fabric-table">
        <thead>
          <tr>
            <th>Port</th>
            <th>To</th>
            <th class="right">Gb/s</th>
            <th>Address</th>
            {live && <th colSpan={2}>State</th>}
          </tr>
        </thead>
        <tbody>
          {device.ports.map((port) => {
            const [name, peer, peerPort, gbps, addresses, sessions, isUp] = port;
            return (
              <tr key={name} class={isUp ? "" : "worse"}>
                <td>{name}</td>
                <td>
                  <button class="fabric-link" onClick={() => onSelect(peer)}>
                    {peer}:{peerPort}
                  </button>
                </td>
                <td class="right">{number(gbps)}</td>
                <td>{addresses.join(" ") || (sessions > 0 ? "unnumbered" : "")}</td>
                {live && <td>{state(port)}</td>}
                {live && (
                  <td>
                    <FailButton
                      live={live}
                      names={[`${device.name}:${name}`, `${peer}:${peerPort}`]}
                      what="link"
                    />
                  </td>
                )}
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}

interface DevicePanelProps {
  source: Source;
  name: string;
  failed: ReadonlySet<string>;
  onSelect(name: string): void;
}

export function DevicePanel(props: DevicePanelProps): JSX.Element | null {
  const { source, name, failed, onSelect } = props;
  const { data: device, error, isLoading } = usePart<DeviceDetails>(source, "device", { name });
  const { live } = source;
  if (error) return <p role="alert">{error}</p>;
  if (!device) {
    return isLoading ? null : (
      <p class="fabric-note">
        This report does not hold {name}, or there is no such device. <code>railfab serve</code>{" "}
        shows every device.
      </p>
    );
  }
  const { count, up } = device.sessions;
  return (
    <div data-details={device.name}>
      <Facts
        facts={[
          ["Role", device.role + (device.is_down ? `, ${whyDown(device.name, failed)}` : "")],
          ["Model", device.model],
          ["Rack", device.rack && `${device.rack}, unit ${device.unit}`],
          ["ASN", device.asn?.toString()],
          ["Loopback", device.loopbacks?.join(" ")],
          ["BGP sessions", count === 0 ? "" : live ? `${up} of ${count} up` : `${count}`],
        ]}
      />
      {device.next_hops && <NextHops {...device.next_hops} />}
      {live && (
        <p class="fabric-row">
          <FailButton live={live} names={[device.name]} what={device.name} />
          {device.rack && (
            <FailButton live={live} names={[`rack=${device.rack}`]} what={`rack ${device.rack}`} />
          )}
        </p>
      )}
      <Ports device={device} live={live} onSelect={onSelect} />
      {device.configs.map(({ path, text }) => (
        <details key={path}>
          <summary>configs/{path}</summary>
          <pre class="fabric-scroll" tabindex={0}>
            {text}
          </pre>
        </details>
      ))}
      {device.configs.length === 0 && (
        <p class="fabric-note">
          No config: {device.why_no_config ?? "railfab writes none for a device of this network"}.
        </p>
      )}
    </div>
  );
}
