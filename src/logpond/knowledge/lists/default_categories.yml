# The category that each of a list's own gets, until the project's list_categories.csv says
# otherwise. v2fly's names stand here without `category-` and without a country at the end.
# A name that is not here is its own category.
categories:
  adult: [adult, porn, mixed_adult]
  adult/lingerie: [lingerie]
  ads: [ads, ads-all, publicite, marketingware, consent-management]
  ai: [ai, ai-chat]
  blogs: [blog]
  business: [enterprise-query-platform, outsource, logistics]
  cars: [automobile]
  children: [child]
  comics: [manga, acg]
  communication: [chat, communication, voip, webmail, mail]
  downloads: [download, android-app-download, filehosting, netdisk, ipfs]
  education: [education, mooc, scholar, olympiad-in-informatics, tricheur, wiki, translation]
  entertainment: [entertainment, celebrity, emby]
  file sharing: [warez, pt, public-tracker]
  finance: [bank, bitcoin, bourse, cryptocurrency, financial, insurance, payment, securities]
  food: [cooking, food]
  gambling: [gambling, arjel, betting]
  games: [games, educational_games, enhance-gaming, game-accelerator, game-platforms-download]
  government: [gov]
  health: [hospital, medicine]
  health/drugs: [drogue, drugs]
  infrastructure: [cas, cdn, ddns, doh, dynamic-dns, httpdns, ip-geo-detect, ntp, number-verification,
    shortener, speedtest, stun, update, urlshortner, webhosting]
  jobs: [jobsearch]
  malware: [malware, phishing, cryptojacking, ddos, dialer, stalkerware]
  music: [radio]
  news: [press, media, media-ru-blocked, tech-media]
  novels: [novel]
  office: [collaborate, documents]
  politics/censorship: [anticensorship]
  politics/extremism: [agressif, aggressive, violence]
  politics/fake news: [fakenews]
  religion: [associations_religieuses, sect]
  sexuality/dating: [dating]
  sexuality/education: [sexual_education]
  shopping: [shopping, ecommerce, retail]
  social: [social-media, social_networks, forums]
  sport: [sports]
  technology: [antivirus, browser, cleaning, container, dev, electronic, hacking, mobile-phone,
    mobile-repair, network-security, password-management, remote-control, tech]
  video: [audio-video]
  vpn: [vpn, vpnservices, proxy, proxy-tunnels, redirector, residential_proxies]

# These say where a site is, who runs it or who may open it, and not what it is about.
unused: [cn, ir, ru, tm, companies, orgs, good, liste_blanche, liste_bu, examen_pix, tricheur_pix,
  reaffected, special, strict_redirector, strong_redirector]

# v2fly has one category for all entertainment. These owners' files say more.
owners:
  video: [bilibili, hbo, hulu, iqiyi, netflix, primevideo, tiktok, twitch, vimeo, youku, youtube]
  music: [bandcamp, deezer, kugou, kuwo, soundcloud, spotify, tidal]

# A name with a word that starts like one of these reveals that about a visitor.
sensitive:
  adult: [adult, porn, erotic, nsfw, xxx, 色情, 成人]
  health: [health, medic, hospital$, hospitals, clinic, pharma, drug, abortion, 健康, 医]
  politics: [politic, election, 政治]
  religion: [religi, church, 宗教]
  sexuality: [sex, dating, lgbt, gay, 交友, 婚恋]
