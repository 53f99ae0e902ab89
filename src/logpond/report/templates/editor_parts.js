// What the server told the editor, and how to ask it for more.
const { mayEdit, mayFetch, dagUrl, mostPages, largestFile } = JSON.parse(byId("data").textContent);
const asList = (value) => [value ?? []].flat();
const ask = async (route, body = {}) => (await request(`templates/${route}`, body)).json();
