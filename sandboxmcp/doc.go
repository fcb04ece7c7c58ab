// Package sandboxmcp connects a sandbox to the Model Context Protocol, in both
// directions.
//
// As a client, [Connect] turns the tools of MCP servers into [sandbox.Tool]
// values, so that one script can do the work of many tool calls.
//
// As a server, the package offers a sandbox to any MCP client, through the tools
// execute and search_tools. A client can keep state in sessions, and its user can be
// asked before the calls that [AskOptions] names.
package sandboxmcp
