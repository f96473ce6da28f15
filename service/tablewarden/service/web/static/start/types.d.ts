export interface ModuleState {
  status: "no_foundry" | "unusable" | "missing" | "outdated" | "newer" | "current";
  folder?: string;
  version?: string | null;
  problem?: string;
}

export interface TableState {
  id: string;
  name: string;
  connected: boolean;
  rules: string[];
  problem?: string;
}

export interface PairingRequest {
  id: string;
  number: number;
  site: string;
  familiar: boolean;
  world: string;
  browser: string;
  /** The id that the world remembers, which may be of no table here. */
  table: string | null;
  /** The sites from which that table is paired. */
  table_sites: string[];
}

export interface State {
  version: string;
  data: string;
  log: string;
  module: ModuleState;
  login: "on" | "off" | "other";
  pairing: { waiting: PairingRequest[]; turned_away: boolean };
  tables: TableState[];
}

/** Posts an action, shows any problem, and redraws. It gives nothing if the action failed. */
export type Act = (action: string, form?: Record<string, string>) => Promise<unknown>;

export interface Page {
  state: State;
  act: Act;
}
