// For 404.html on a static host: points its links at this file's folder, which is the site's. It may load more
// than once, and then finds no relative link left.
{
  const site = new URL(".", document.currentScript.src);
  for (const name of ["href", "src"]) {
    for (const element of document.querySelectorAll(`[${name}^="./"]:not(script)`)) {
      element.setAttribute(name, new URL(element.getAttribute(name), site));
    }
  }
  // The page says whether a link to a profile is cut off or unknown.
  const [, id] = /^p\/([0-9a-f]+)\/?$/.exec(location.pathname.slice(site.pathname.length)) ?? [];
  if (id) location.replace(`${site}?p=${id}${location.hash}`);
}
