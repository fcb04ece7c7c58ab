//go:build !unix

package sandbox

func checkID(field string, id int, p *problems) {
	if id != 0 {
		p.addf("%s is set, but this system has no numeric users", field)
	}
}
