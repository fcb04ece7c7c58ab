// The sandbox's own globals, printed by "sandbox types". The types of console, fetch,
// process, Buffer and the built-in modules are in the package @types/node.

/** Gives the caller a file, such as a picture, beside the script's value. */
declare function attach(
  data: string | ArrayBuffer | ArrayBufferView | { readonly size: number; arrayBuffer(): Promise<ArrayBuffer> },
  options?: { mimeType?: string; name?: string },
): void;

/** Finds the tools that have a word of the query, or one like it, best first. */
declare function searchTools(query?: string, limit?: number): { name: string; description: string }[];

/** Describes a tool. It throws if there is none of that name. */
declare function getToolSchema(name: string): {
  name: string;
  description: string;
  readOnly: boolean;
  inputSchema?: any;
  outputSchema?: any;
  /** The same as inputSchema. */
  parameters?: any;
};

/** Calls a tool by its name, such as "server.tool" or "mcp__server__tool". */
declare function callMCPTool(name: string, input?: unknown, options?: { raw?: boolean }): Promise<any>;

/** Lists the tools whose name or description holds any of the keywords, or all of them. */
declare function discoverMCPTools(options?: { search?: string | string[] }): Promise<
  { name: string; description: string; parameters: any; outputSchema?: any }[]
>;
