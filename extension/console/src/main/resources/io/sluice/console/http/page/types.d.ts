// Response types of the console API. Durations are in milliseconds and timestamps are ISO-8601.

/** A rule's property values, by property name. */
export type RuleProperties = Record<string, string>;

export interface ValidationError {
  key: string;
  field?: string;
  origin: string;
  message: string;
}

export interface Problem {
  detail: string;
  faults?: ValidationError[];
  signIn?: { token: boolean; role: boolean };
}

export interface CallCounts {
  admitted: number;
  refused: number;
  failed: number;
}

/** Calls per second, and the number of calls in flight. */
export interface TrafficSummary extends CallCounts {
  inFlight: number;
}

export interface Status {
  enabled: boolean;
  editable: boolean;
  storeProblem?: string;
  faults: ValidationError[];
  setAside: { id: string; keys: RuleProperties; faults: ValidationError[] }[];
  removed: string[];
  load: TrafficSummary;
  resources: number;
  cluster?: { name: string; up: boolean; problem?: string };
}

export interface Resource extends CallCounts {
  name: string;
  wouldRefuse: number;
  inFlight: number;
  waiting: number;
  rules: string[];
  breaker?: string;
  perSecond: CallCounts & { wouldRefuse: number };
  trend?: { admitted: number[]; refused: number[] };
}

export interface LimitRecommendation {
  id: string;
  keys: RuleProperties;
  explanation: string;
}

export interface ResourceDetail extends Resource {
  history: Record<string, (number | null)[]>;
  literal: string;
  offSwitch: string;
  advice?: LimitRecommendation;
}

export interface RuleState extends CallCounts {
  id: string;
  mode: string;
  refuse: number;
  settings: { key: string; value: string; origin: string; edited: boolean; configured?: string }[];
  edits: { by: string; at?: string; until?: string }[];
  configured: boolean;
  wouldRefuse: number;
  usage: { key: string; share: number; text: string }[];
  breaker?: string;
  trackedKeys?: number;
  droppedKeys?: number;
}

export interface KeyStats {
  key: string;
  handle: string;
  admitted: number;
  refused: number;
  inFlight: number;
  bannedFor: number;
}

export interface Rejection {
  time: string;
  resource: string;
  rule: string;
  reason: string;
  shadow: boolean;
  key?: string;
  handle?: string;
  banned: boolean;
  explanation: string;
}

export interface PropertyDefinition {
  name: string;
  group?: string;
  meaning: string;
  example: string;
  choices: string[];
}

export interface ClusterTraffic {
  nodes: { id: string; self: boolean; weight: number; load?: TrafficSummary }[];
  load: TrafficSummary;
  resources: Record<string, TrafficSummary>;
}

/** One tab of the page. `refresh` runs every second; `selection` is the URL fragment's value, such as a rule id. */
export interface View {
  element: HTMLElement;
  refresh(status: Status, selection: string): Promise<void>;
}
