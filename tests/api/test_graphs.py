from tests.api.servers import eventually
from tests.api.services import ATLAS, FILES, problem


def upload(service, files, **fields):
    reply = service.http.post("/graphs", files=files, data=fields)
    assert (reply.status_code, reply.json()["state"]) == (202, "reading"), reply.text
    eventually(lambda: service.get(reply.headers["Location"])["state"] != "reading")
    return service.get(reply.headers["Location"])


def test_a_graph_is_parsed_once_for_many_jobs(service):
    source, target = (upload(service, {"file": FILES[side]}) for side in ("source", "target"))
    assert (source["state"], source["report"]["entities"]) == ("ready", 115)
    parsed = [path for path in service.stored() if path.name == "graph.arrow"]
    assert len(parsed) == 2
    by_id = service.run({"seeds": FILES["seeds"]}, source_id=source["id"], target_id=target["id"])
    sent_again = service.run()
    assert by_id["summary"] == sent_again["summary"]
    assert [path for path in service.stored() if path.name == "graph.arrow"] == parsed
    assert by_id["id"] in problem(service.http.delete(f"/graphs/{source['id']}"), 409)["detail"]
    for job in (by_id, sent_again):
        service.http.delete(f"/jobs/{job['id']}")
    assert service.get("/graphs")["items"] == [target, source]
    service.clear()
    assert service.stored() == []


def test_a_graph_that_came_with_a_job_lasts_while_any_job_uses_it(embedded):
    first = embedded.run()
    ids = {name: first[name] for name in ("source_id", "target_id")}
    second = embedded.submit({"seeds": FILES["seeds"]}, **ids)
    embedded.http.delete(f"/jobs/{first['id']}")
    embedded.finished(second)
    assert embedded.get(f"/alignments/{ATLAS}Lyon")["job"] == second
    embedded.http.delete(f"/jobs/{second}")
    assert embedded.stored() == []


def test_a_graph_may_come_in_several_files(embedded):
    files = [
        ("file", ("a.tsv", "x\tknows\ty\ny\tknows\tz\n")),
        ("file", ("b.tsv", "z\tknows\tw\nw\tknows\tx\n")),
        ("file", ("my sizes.tsv", "x\tsize\tbig\ny\tsize\tsmall\n")),
        ("attributes", ("c.tsv", "x\tcolour\tred\ny\tcolour\tblue\n")),
    ]
    report = upload(embedded, files, config='{"attribute_files": ["my sizes.tsv"]}')["report"]
    assert (report["entities"], report["triples"], report["literals"]) == (4, 4, 4)


def test_a_fault_deep_in_a_file_names_its_line(service):
    good = "".join(f"<urn:e:{n}> <urn:p:knows> <urn:e:{n + 1}> .\n" for n in range(100_000))
    file = ("big.nt", good + "<urn:e:1> <urn:p:knows> .\n" + good[:1000].rpartition("\n")[0])
    graph = upload(service, {"file": file})
    assert (graph["state"], graph["error"]["line"]) == ("failed", 100_001)
    refusal = problem(service.post({"target": FILES["target"]}, source_id=graph["id"]), 422)
    assert refusal["part"] == "source_id"
    error = service.finished(service.submit(FILES | {"target": file}))["error"]
    assert (error["part"], error["line"]) == ("target", 100_001)
