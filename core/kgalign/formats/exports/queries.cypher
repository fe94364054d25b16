// Look entities up by id.
CREATE INDEX source_id IF NOT EXISTS FOR (n:Source) ON (n.id);
CREATE INDEX target_id IF NOT EXISTS FOR (n:Target) ON (n.id);

// The least certain matches.
MATCH (s:Source {verdict: 'matched'})-[c:CANDIDATE {rank: 1}]->(t:Target)
RETURN s.id, s.label, t.id, t.label, c.probability
ORDER BY c.probability LIMIT 25;

// Predicted matches with the matched neighbours that support them.
MATCH pair = (s:Source {verdict: 'matched', origin: 'predicted'})-[:CANDIDATE {rank: 1}]->(t:Target)
WITH pair, s, t LIMIT 5
MATCH support = (s)-[:RELATED]-({verdict: 'matched'})-[:CANDIDATE {rank: 1}]->()-[:RELATED]-(t)
RETURN pair, support LIMIT 100;

// Matches that the gold contradicts.
MATCH (right:Target)<-[:GOLD]-(s:Source {verdict: 'matched'})-[c:CANDIDATE {rank: 1}]->(t:Target)
WHERE t <> right
RETURN s.id, t.id AS matched, right.id AS gold, c.probability
ORDER BY c.probability DESC LIMIT 25;

// The best-connected entities that have no counterpart.
MATCH (n:Entity {verdict: 'dangling'})-[r:RELATED]-()
RETURN n.id, n.label, n.dangling_probability, count(r) AS degree
ORDER BY degree DESC LIMIT 25;
