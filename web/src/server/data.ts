// The JSON of src/front/page/fabric_server.cpp.

export interface PciePlace {
  pcie_switch: number;
  numa_node: number;
}

export interface NicPath {
  distance: "PIX" | "NODE" | "SYS";
  is_own: boolean;
  gpu_direct: boolean;
  why_not: string | null;
}

export interface Gpu extends PciePlace {
  /** One for each NIC. */
  paths: NicPath[];
}

export interface Nic extends PciePlace {
  name: string;
  rdma_device: string | null;
  rail: number;
}

export interface Server {
  model: string | null;
  pcie_generation: number;
  pcie_GBps: number;
  numa_nodes: number;
  numa_GBps: number;
  scale_up_gpus: number;
  scale_up_GBps: number;
  nic_gbps: number;
  gpus: Gpu[];
  nics: Nic[];
  other_nics: { network: string; count: number; gbps: number }[];
}

/** Places in `gpus` and `nics`. */
export interface Pair {
  gpu: number;
  nic: number;
}
