// Temporal is a worker that runs durable scripts, with their journals in PostgreSQL. A script
// waits for approval by a signal and sleeps by a timer, and holds no process meanwhile. Start
// several workers: if one dies, another goes on where the script was.
//
//	temporal server start-dev --ip 127.0.0.1
//	go run . -temporal 127.0.0.1:7233 -postgres postgres:///shop
//
//	temporal workflow start -w order-1 -t scripts --type Script -i "$(jq -Rs . order.js)"
//	temporal workflow query -w order-1 --name waiting
//	temporal workflow signal -w order-1 --name decide -i '{"Key": "<from the query>", "Approved": true}'
//	temporal workflow result -w order-1
//
// Journals are kept, so starting order-1 again gives its result and has no effect.
package main

import (
	"context"
	"database/sql"
	"flag"
	"log"

	_ "github.com/jackc/pgx/v5/stdlib"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/sandboxsql"
)

const queue = "scripts"

func main() {
	server := flag.String("temporal", "", "Temporal's host and port")
	database := flag.String("postgres", "", "PostgreSQL's URL")
	if flag.Parse(); *server == "" || *database == "" {
		log.Fatal("both -temporal and -postgres are needed")
	}
	if err := serve(context.Background(), *server, *database); err != nil {
		log.Fatal(err)
	}
}

func serve(ctx context.Context, server, database string) error {
	db, err := sql.Open("pgx", database)
	if err != nil {
		return err
	}
	defer db.Close()
	if err := sandboxsql.CreateTable(ctx, db); err != nil {
		return err
	}
	if _, err := db.ExecContext(ctx, createShop); err != nil {
		return err
	}
	sb := sandbox.New(sandbox.Config{Tools: shopTools(db), Approve: approve})
	defer sb.Close()

	c, err := client.DialContext(ctx, client.Options{HostPort: server})
	if err != nil {
		return err
	}
	defer c.Close()
	w := worker.New(c, queue, worker.Options{})
	w.RegisterWorkflow(Script)
	w.RegisterActivity(runner{db, sb}.Attempt)
	return w.Run(worker.InterruptCh())
}
