// Shows the search's progress, and moves on once it has ended.
async function poll() {
  try {
    const response = await fetch("/status");
    if (response.status === 403 || response.status === 410) return location.replace("/");
    const { ended, news } = await response.json();
    // Showing the results spends a search, so they wait until somebody is looking.
    if (ended && !document.hidden) return location.replace("/");
    const line = document.getElementById("news");
    if (line.textContent !== news) line.textContent = news;
  } catch {
    document.getElementById("news").textContent = "No answer from the study. Trying again.";
  }
  setTimeout(poll, 1000);
}
poll();
