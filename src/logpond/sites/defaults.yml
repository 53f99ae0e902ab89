# A path with one of these endings is no page.
extensions:
  assets: [
    css, js, mjs, cjs, map, wasm, json, webmanifest, manifest, appcache, swf, xsl, xslt,
    png, jpg, jpeg, gif, webp, avif, svg, ico, bmp, tif, tiff, heic, cur,
    woff, woff2, ttf, otf, eot,
    mp3, mp4, m4a, m4s, m4v, m3u8, mpd, ts, vtt, webm, ogg, ogv, oga, opus, wav, flac, mov, avi, mkv, flv, wmv,
  ]
  downloads: [
    pdf, txt, csv, tsv, rtf, doc, docx, xls, xlsx, ppt, pptx, odt, ods, odp, epub, mobi, ps, ics,
    zip, gz, tgz, bz2, tbz, xz, zst, tar, rar, 7z, iso, img, bin, torrent,
    exe, msi, dmg, pkg, deb, rpm, apk, jar, war, gem, whl, egg, appimage, xpi, crx,
    sig, asc, md5, sha1, sha256, patch, diff, log, conf, sh,
  ]
  feeds: [xml, rss, atom, rdf]

# Nor is one of these.
not_pages: [
  "*/feed", "*/feed/", "*/rss", "*/rss/", "*/rss2", "*/rss2/", "*/atom", "*/atom/", "/.well-known/*",
  "/_next/*",
  "*?feed=rss*", "*?feed=atom*", "*?flav=rss*", "*?flav=atom*",
  "*?format=rss*", "*?format=atom*", "*?format=feed*",
]

# A host counts with its subdomains. `.*` at its end stands for any country's ending, such as .co.uk.
# The first channel that has a host takes it.
channels:
  ai: [
    chatgpt.com, chat.openai.com, claude.ai, perplexity.ai, gemini.google.com, bard.google.com,
    notebooklm.google.com, copilot.microsoft.com, chat.deepseek.com, chat.mistral.ai, grok.com,
    meta.ai, poe.com, you.com, phind.com, kimi.com, doubao.com, chat.qwen.ai,
  ]
  referral: [
    mail.google.com, docs.google.com, drive.google.com, groups.google.com, sites.google.com,
    code.google.com, accounts.google.com, calendar.google.com, translate.google.*, play.google.com,
    mail.yandex.*, tieba.baidu.com, mail.naver.com, blog.naver.com,
  ]
  social: [
    facebook.com, fb.me, messenger.com, instagram.com, threads.net, threads.com, t.co, twitter.com,
    x.com, bsky.app, mastodon.social, linkedin.com, lnkd.in, reddit.com, news.ycombinator.com,
    lobste.rs, youtube.com, youtu.be, tiktok.com, pinterest.*, tumblr.com, snapchat.com, quora.com,
    discord.com, t.me, telegram.org, whatsapp.com, vk.com, ok.ru, weibo.com, weibo.cn, zhihu.com,
    douyin.com, xiaohongshu.com, plus.google.com, plus.url.google.com,
    com.linkedin.android, com.reddit.frontpage,
  ]
  search: [
    google.*, com.google.android.googlequicksearchbox, bing.com, duckduckgo.com, search.yahoo.*,
    yandex.*, ya.ru, baidu.com, sogou.com, so.com, sm.cn, naver.com, daum.net, seznam.cz, ecosia.org,
    search.brave.com, startpage.com, qwant.com, kagi.com, mojeek.com, ask.com, search.aol.com,
  ]
