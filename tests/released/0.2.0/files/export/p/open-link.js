const [, folder, id] = /^(.*\/)p\/([0-9a-f]+)(\/|\/index\.html)?$/.exec(location.pathname);
location.replace(`${location.origin}${folder}?p=${id}${location.hash}`);
