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

export interface State {
  version: string;
  data: string;
  log: string;
  module: ModuleState;
  login: "on" | "off" | "other";
  tables: TableState[];
}

/** Posts an action, shows any problem, and redraws. It gives nothing if the action failed. */
export type Act = (action: string, form?: Record<string, string>) => Promise<unknown>;

export interface Page {
  state: State;
  act: Act;
}
