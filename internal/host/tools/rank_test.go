package tools

import (
	"slices"
	"strings"
	"testing"
)

// catalogue is 1,200 model-written tools, in which each plain operation has many that share its words.
func catalogue() (definitions []Definition) {
	things := strings.Split("pulls:pull request,issues:issue,repos:repository,branches:branch,releases:release,teams:team,users:user,"+
		"gists:gist,projects:project,workflows:workflow,deployments:deployment,packages:package,orgs:organization,commits:commit,"+
		"invoices:invoice,customers:customer,channels:channel,pages:wiki page,events:calendar event,tickets:support ticket", ",")
	parts := []string{"Review request", "Review comment", "Comment", "Label", "Reaction", "Webhook", "Access request", "Status", "Attachment"}
	for _, thing := range things {
		space, noun, _ := strings.Cut(thing, ":")
		for _, verb := range []string{"Create", "Get", "List", "Update", "Delete", "Search"} {
			name, notes := "hub."+space+"."+strings.ToLower(verb), ". The request needs a token of a user who can read the repository."
			for _, part := range parts {
				definitions = append(definitions, Definition{
					Name: name + "_" + strings.ReplaceAll(strings.ToLower(part), " ", "_"), Description: verb + " a " + part + " for a " + noun + notes, Call: echo,
				})
			}
			summary := verb + " a " + noun
			if verb == "Create" { // not every description starts by saying what the tool does
				summary = "A draft " + noun + " is offered only on paid plans, and in some regions"
			}
			definitions = append(definitions, Definition{Name: name, Description: summary + notes, Call: echo})
		}
	}
	return definitions
}

func TestRanking(t *testing.T) {
	definitions := catalogue()
	for range 2 { // the order of the tools must not decide
		s := Compile(definitions, t.Errorf)
		for query, want := range map[string]string{
			"create pull request": "pulls.create", "Create a new pull request": "pulls.create", "list pull requests": "pulls.list",
			"create a review request for a pull request": "pulls.create_review_request", "add a comment to an issue": "issues.create_comment",
			"delete repository": "repos.delete", "remove a label from an issue": "issues.delete_label", "list branches": "branches.list",
			"get user": "users.get", "updating invoices": "invoices.update", "find support tickets": "tickets.search", "edit wiki page": "pages.update",
			"list commit statuses": "commits.list_status", "get organization": "orgs.get", "createRelease": "releases.create", "delete repo webhook": "repos.delete_webhook",
		} {
			if got := s.Search(query, 3); len(got) == 0 || got[0].Name != "hub."+want {
				t.Errorf("%q found %.40v; want %s", query, got, want)
			}
		}
		slices.Reverse(definitions)
	}
}
